#include "gates/compare/masking.hpp"

#include <algorithm>
#include <bit>

#include "core/base/error.hpp"
#include "core/image/png_strips.hpp"

namespace acrender::gates {

namespace {

// A transparent pixel hides nothing, whatever colour an editor left under it.
bool hides(const std::uint8_t* pixel, std::size_t sample_size) {
    const auto any = [](const std::uint8_t* from, const std::uint8_t* to) {
        return std::any_of(from, to, [](std::uint8_t byte) { return byte != 0; });
    };
    const std::uint8_t* alpha = pixel + 3 * sample_size;
    return any(pixel, alpha) && any(alpha, alpha + sample_size);
}

void set_bits(std::vector<std::uint64_t>& row, std::uint64_t start, std::uint64_t end) {
    while (start < end) {
        const std::uint64_t count = std::min(end - start, 64 - start % 64);
        row[start / 64] |= ~std::uint64_t{0} >> (64 - count) << start % 64;
        start += count;
    }
}

}  // namespace

std::shared_ptr<const Mask> read_mask(const base::Path& path) {
    const image::PngFile file(path);
    file.require_still();
    Mask mask{path, PixelSet(file.header().width, file.header().height)};
    const auto reader = image::read_strips(file);
    image::StripBuffer buffer;
    for (std::uint32_t index = 0; index < image::strip_count(mask.hidden.height()); ++index) {
        const image::Strip strip = reader->read(index, buffer);
        const std::size_t sample_size = strip.deep ? 2 : 1;
        for (std::uint32_t row = 0; row < strip.rows; ++row) {
            for (std::uint32_t x = 0; x < mask.hidden.width(); ++x) {
                if (hides(strip.row(row) + x * sample_size * 4, sample_size))
                    mask.hidden.insert(x, index * image::strip_rows + row);
            }
        }
    }
    return std::make_shared<Mask>(std::move(mask));
}

HiddenPixels::HiddenPixels(const CompareOptions& options, std::uint32_t width, std::uint32_t height)
    : options_(options), width_(width), height_(height) {
    const Mask* mask = options.mask.get();
    if (mask != nullptr && (mask->hidden.width() != width || mask->hidden.height() != height)) {
        base::fail_input("{}: the mask is {}x{} but the images are {}x{}. Use a mask of their size.",
                         mask->name, mask->hidden.width(), mask->hidden.height(), width, height);
    }
}

std::span<const std::uint64_t> HiddenPixels::row(std::uint32_t y) {
    row_.clear();
    if (options_.mask) row_.assign(options_.mask->hidden.row(y).begin(), options_.mask->hidden.row(y).end());
    for (const Rect& rect : options_.ignore) {
        if (y < rect.y || y - rect.y >= rect.height) continue;
        row_.resize(PixelSet::words_for(width_));
        set_bits(row_, rect.x, std::min<std::uint64_t>(std::uint64_t{rect.x} + rect.width, width_));
    }
    return row_;
}

std::uint64_t HiddenPixels::count() {
    std::uint64_t hidden = 0;
    for (std::uint32_t y = 0; y < height_; ++y) {
        for (const std::uint64_t word : row(y)) hidden += std::popcount(word);
    }
    return hidden;
}

}  // namespace acrender::gates
