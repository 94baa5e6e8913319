#include "core/image/bc.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace acrender::image {
namespace {

using Block = std::array<Rgba, 16>;
using Palette = std::array<Rgba, 4>;
using Color = std::array<std::int64_t, 3>;

// A block is eight bytes of colour, after eight of alpha in BC2 and BC3. Both are little-endian words.
std::uint64_t load_word(const std::uint8_t* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

Rgba expand_565(std::uint32_t color) {
    const auto expand = [](std::uint32_t value, int bits) {
        return static_cast<std::uint8_t>(value << (8 - bits) | value >> (2 * bits - 8));
    };
    return {expand(color >> 11 & 31, 5), expand(color >> 5 & 63, 6), expand(color & 31, 5), 255};
}

Palette color_palette(BcFormat format, std::uint32_t first, std::uint32_t second) {
    Palette palette = {expand_565(first), expand_565(second)};
    const bool thirds = format != BcFormat::bc1 || first > second;
    for (int c = 0; c < 4; ++c) {
        const int a = palette[0][c];
        const int b = palette[1][c];
        palette[2][c] = thirds ? (2 * a + b) / 3 : (a + b) / 2;
        palette[3][c] = thirds ? (a + 2 * b) / 3 : 0;
    }
    return palette;
}

std::array<std::uint8_t, 8> alpha_palette(std::uint8_t first, std::uint8_t second) {
    std::array<std::uint8_t, 8> palette = {first, second, 0, 0, 0, 0, 0, 255};
    const int steps = first > second ? 7 : 5;
    for (int i = 1; i < steps; ++i) palette[i + 1] = ((steps - i) * first + i * second) / steps;
    return palette;
}

Block decode_block(BcFormat format, const std::uint8_t* bytes) {
    const std::uint64_t color = load_word(format == BcFormat::bc1 ? bytes : bytes + 8);
    const Palette colors = color_palette(format, color & 0xffff, color >> 16 & 0xffff);
    Block block;
    for (int i = 0; i < 16; ++i) block[i] = colors[color >> (32 + 2 * i) & 3];
    const std::uint64_t alpha = load_word(bytes);
    if (format == BcFormat::bc2) {
        for (int i = 0; i < 16; ++i) block[i][3] = (alpha >> (4 * i) & 15) * 17;
    } else if (format == BcFormat::bc3) {
        const auto alphas = alpha_palette(bytes[0], bytes[1]);
        for (int i = 0; i < 16; ++i) block[i][3] = alphas[alpha >> (16 + 3 * i) & 7];
    }
    return block;
}

std::uint32_t pack_565(const Rgba& color) {
    return (color[0] * 31 + 127) / 255 << 11 | (color[1] * 63 + 127) / 255 << 5 | (color[2] * 31 + 127) / 255;
}

// The direction in which the colours vary most, by power iteration on their covariance.
Color principal_axis(std::span<const Rgba> colors) {
    const auto count = static_cast<std::int64_t>(colors.size());
    Color sum = {};
    std::array<Color, 3> covariance = {};
    for (const Rgba& color : colors) {
        for (int i = 0; i < 3; ++i) sum[i] += color[i];
        for (int i = 0; i < 9; ++i) covariance[i / 3][i % 3] += count * color[i / 3] * color[i % 3];
    }
    for (int i = 0; i < 9; ++i) covariance[i / 3][i % 3] -= sum[i / 3] * sum[i % 3];
    int widest = 0;
    for (int i = 1; i < 3; ++i) widest = covariance[i][i] > covariance[widest][widest] ? i : widest;
    Color axis = covariance[widest];
    for (int round = 0; round < 3; ++round) {
        Color next = {};
        for (int i = 0; i < 9; ++i) next[i / 3] += covariance[i / 3][i % 3] * axis[i % 3];
        const std::int64_t scale =
            std::max({std::abs(next[0]), std::abs(next[1]), std::abs(next[2])}) / 4096 + 1;
        for (int i = 0; i < 3; ++i) axis[i] = next[i] / scale;
    }
    return axis;
}

std::uint64_t encode_colors(BcFormat format, const Block& block) {
    const auto is_clear = [&](const Rgba& pixel) { return format == BcFormat::bc1 && pixel[3] < 128; };
    Block shown;
    const auto shown_end = std::remove_copy_if(block.begin(), block.end(), shown.begin(), is_clear);
    if (shown_end == shown.begin()) return 0xffffffff00000000;

    const Color axis = principal_axis({shown.begin(), shown_end});
    const auto along = [&](const Rgba& color) {
        return axis[0] * color[0] + axis[1] * color[1] + axis[2] * color[2];
    };
    const auto ends = std::minmax_element(shown.begin(), shown_end,
                                          [&](const Rgba& a, const Rgba& b) { return along(a) < along(b); });
    std::uint32_t first = pack_565(*ends.first);
    std::uint32_t second = pack_565(*ends.second);
    // The order of the two ends says whether the fourth entry is a colour or clear.
    if ((first > second) != (shown_end == block.size() + shown.begin())) std::swap(first, second);

    const Palette palette = color_palette(format, first, second);
    std::uint64_t word = first | second << 16;
    for (int i = 0; i < 16; ++i) {
        const auto error = [&](const Rgba& entry) {
            int sum = entry[3] == 0 ? 1 << 20 : 0;
            for (int c = 0; c < 3; ++c) sum += (entry[c] - block[i][c]) * (entry[c] - block[i][c]);
            return sum;
        };
        const auto* best =
            std::min_element(palette.begin(), palette.end(),
                             [&](const Rgba& a, const Rgba& b) { return error(a) < error(b); });
        word |= static_cast<std::uint64_t>(is_clear(block[i]) ? 3 : best - palette.begin()) << (32 + 2 * i);
    }
    return word;
}

std::uint64_t encode_alphas(BcFormat format, const Block& block) {
    std::uint64_t word = 0;
    if (format == BcFormat::bc2) {
        for (int i = 0; i < 16; ++i) word |= static_cast<std::uint64_t>((block[i][3] + 8) / 17) << (4 * i);
        return word;
    }
    const auto ends = std::minmax_element(block.begin(), block.end(),
                                          [](const Rgba& a, const Rgba& b) { return a[3] < b[3]; });
    const auto palette = alpha_palette((*ends.second)[3], (*ends.first)[3]);
    word = palette[0] | palette[1] << 8;
    for (int i = 0; i < 16; ++i) {
        const auto* best = std::min_element(palette.begin(), palette.end(), [&](int a, int b) {
            return std::abs(a - block[i][3]) < std::abs(b - block[i][3]);
        });
        word |= static_cast<std::uint64_t>(best - palette.begin()) << (16 + 3 * i);
    }
    return word;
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
            const Block block = decode_block(format, next);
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
    const std::size_t block_size = bc_size(format, 4, 4);
    const auto encode_row = [&](std::size_t row) {
        std::uint8_t* next = &blocks[row * bc_size(format, image.width, 4)];
        for (std::uint32_t left = 0; left < image.width; left += 4, next += block_size) {
            Block block;
            for (std::uint32_t i = 0; i < 16; ++i) {
                block[i] = image.at(std::min(left + i % 4, image.width - 1),
                                    std::min<std::uint32_t>(row * 4 + i / 4, image.height - 1));
            }
            const std::uint64_t colors = encode_colors(format, block);
            std::memcpy(next + block_size - 8, &colors, 8);
            if (format == BcFormat::bc1) continue;
            const std::uint64_t alphas = encode_alphas(format, block);
            std::memcpy(next, &alphas, 8);
        }
    };
    base::parallel_for((image.height + 3) / 4, encode_row, image.height >= 128 ? base::core_count() : 1);
    return blocks;
}

}  // namespace acrender::image
