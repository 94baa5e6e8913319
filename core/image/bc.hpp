// Block compression: BC1, BC2 and BC3, also known as DXT1, DXT3 and DXT5.
#pragma once

#include "core/image/image.hpp"

namespace acrender::image {

enum class BcFormat : std::uint8_t { bc1, bc2, bc3 };

// The bytes of one level. Partial blocks at the edges are stored whole.
constexpr std::size_t bc_size(BcFormat format, std::uint32_t width, std::uint32_t height) {
    return (std::size_t{width} + 3) / 4 * ((std::size_t{height} + 3) / 4) *
           (format == BcFormat::bc1 ? 8 : 16);
}

// Decodes the first bc_size() bytes of `blocks`; fewer is exit 2. BC1 has its one-bit alpha.
Image decode_bc(BcFormat format, std::uint32_t width, std::uint32_t height, base::ByteView blocks);

// In BC1, a pixel with alpha below 128 becomes clear black.
base::Bytes encode_bc(BcFormat format, ImageView image);

}  // namespace acrender::image
