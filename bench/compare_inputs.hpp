// Makes the images that the compare benchmark reads.
#pragma once

#include "core/base/files.hpp"
#include "core/image/image.hpp"

namespace acrender::bench {

// Crops `source`, or extends it with mirror images of itself.
image::Image resized(const image::Image& source, std::uint32_t width, std::uint32_t height);

// RGB, with libpng's defaults but for zlib's `level`.
base::Bytes encode_with_libpng(const image::Image& image, int level = 6);

// Writes base, identical, re-encoded, few, heavy, own-base and own-few, each with ".png".
void write_variants(const image::Image& frame, const base::Path& folder);

// A black square whose pixels are white where `lit(x, y)`.
void write_pattern(const base::Path& path, std::uint32_t side, bool (*lit)(std::uint32_t x, std::uint32_t y));

}  // namespace acrender::bench
