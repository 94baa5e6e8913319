#include "core/image/bc.hpp"

#include <squish.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace acrender::image {
namespace {

using Block = std::array<Rgba, 16>;

int squish_flag(BcFormat format) {
    if (format == BcFormat::bc1) return squish::kDxt1;
    return format == BcFormat::bc2 ? squish::kDxt3 : squish::kDxt5;
}

}  // namespace

Image decode_bc(BcFormat format, std::uint32_t width, std::uint32_t height, base::ByteView blocks) {
    if (blocks.size() < bc_size(format, width, height)) {
        base::fail_input("A compressed texture of {}x{} needs {} bytes but has {}. Make the file again.",
                         width, height, bc_size(format, width, height), blocks.size());
    }
    Image image = {width, height, base::Bytes(std::size_t{width} * height * 4)};
    const std::uint8_t* next = blocks.data();
    for (std::size_t top = 0; top < height; top += 4) {
        for (std::size_t left = 0; left < width; left += 4, next += bc_size(format, 4, 4)) {
            Block block;
            squish::Decompress(block[0].data(), next, squish_flag(format));
            for (std::size_t y = top; y < std::min<std::size_t>(top + 4, height); ++y) {
                std::memcpy(&image.pixels[(y * width + left) * 4], &block[(y - top) * 4],
                            std::min<std::size_t>(4, width - left) * 4);
            }
        }
    }
    return image;
}

base::Bytes encode_bc(BcFormat format, ImageView image) {
    base::Bytes blocks(bc_size(format, image.width, image.height));
    base::parallel_for((image.height + 3) / 4, [&](std::size_t row) {
        std::uint8_t* next = &blocks[row * bc_size(format, image.width, 4)];
        for (std::uint32_t left = 0; left < image.width; left += 4, next += bc_size(format, 4, 4)) {
            Block block;
            for (std::uint32_t i = 0; i < 16; ++i) {
                block[i] = image.at(std::min(left + i % 4, image.width - 1),
                                    std::min<std::uint32_t>(row * 4 + i / 4, image.height - 1));
            }
            squish::Compress(block[0].data(), next, squish_flag(format) | squish::kColourRangeFit);
        }
    });
    return blocks;
}

}  // namespace acrender::image
