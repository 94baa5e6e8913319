// Reads DDS files that hold one BC1, BC2 or BC3 image.
#pragma once

#include <string_view>

#include "core/image/bc.hpp"

namespace acrender::importer {

struct Dds {
    image::BcFormat format = image::BcFormat::bc1;
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t levels = 0;
    base::ByteView blocks = {};  // of every level, inside the file
};

// Anything else, or a damaged file, is exit 2, under `name`.
Dds parse_dds(base::ByteView file, std::string_view name);

}  // namespace acrender::importer
