// Builds mip chains in integer arithmetic, so that every machine gets the same bytes.
#pragma once

#include <algorithm>
#include <bit>

#include "core/image/image.hpp"

namespace acrender::image {

struct MipOptions {
    bool srgb = true;            // average the colour in linear light
    bool weigh_by_alpha = true;  // keep the colour of clear texels out of their neighbours
};

// Down to 1x1.
constexpr std::uint32_t mip_count(std::uint32_t width, std::uint32_t height) {
    return std::bit_width(std::max(width, height));
}

constexpr std::uint32_t mip_side(std::uint32_t side, std::uint32_t level) {
    return std::max(side >> level, 1U);
}

// The bytes of all the RGBA levels.
std::size_t mip_chain_size(std::uint32_t width, std::uint32_t height);

// Gives `pixels` the capacity for a whole chain, so that mip_chain() need not move a decoded image.
void reserve_mip_chain(base::Bytes& pixels, std::uint32_t width, std::uint32_t height);

// Every level, the image itself first. A texel is the mean of the area that it covers in the level
// above, which along an odd side is parts of three texels.
base::Bytes mip_chain(Image image, const MipOptions& options = {});

}  // namespace acrender::image
