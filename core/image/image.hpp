// An image in memory: 8-bit RGBA with straight alpha, top row first, no padding.
#pragma once

#include <array>
#include <cstdint>

#include "core/base/bytes.hpp"

namespace acrender::image {

using Rgba = std::array<std::uint8_t, 4>;

struct ImageView {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    base::ByteView pixels = {};

    Rgba at(std::uint32_t x, std::uint32_t y) const {
        const std::uint8_t* pixel = &pixels[(std::size_t{y} * width + x) * 4];
        return {pixel[0], pixel[1], pixel[2], pixel[3]};
    }
};

struct Image {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    base::Bytes pixels = {};

    operator ImageView() const { return {width, height, pixels}; }
    Rgba at(std::uint32_t x, std::uint32_t y) const { return ImageView(*this).at(x, y); }
};

}  // namespace acrender::image
