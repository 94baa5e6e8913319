// Decodes two images side by side and feeds a scan, holding only a few strips of each.
#pragma once

#include "gates/compare/scan.hpp"

namespace acrender::gates {

// Uses a second thread if `threads` allows it. The first exception from either is rethrown.
void scan_strips(std::span<const std::uint32_t> strips, image::StripReader& expected,
                 image::StripReader& actual, Scan& scan, unsigned threads);

}  // namespace acrender::gates
