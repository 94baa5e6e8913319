// Reads JPEG images. A damaged file is exit 2, under `name`.
#pragma once

#include <string_view>

#include "core/image/image.hpp"

namespace acrender::image {

// The width and the height, from the header alone. Check them before decoding.
std::array<std::uint32_t, 2> jpeg_size(base::ByteView bytes, std::string_view name);

// Baseline or progressive, colour or grey. Exif orientation and ICC profiles change nothing.
Image decode_jpeg(base::ByteView bytes, std::string_view name);

}  // namespace acrender::image
