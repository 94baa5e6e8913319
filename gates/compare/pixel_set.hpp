// A set of an image's pixels, at one bit each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace acrender::gates {

class PixelSet {
public:
    PixelSet() = default;
    PixelSet(std::uint32_t width, std::uint32_t height)
        : width_(width), height_(height), words_(words_for(width) * height) {}

    static std::size_t words_for(std::uint32_t width) { return (std::size_t{width} + 63) / 64; }

    std::uint32_t width() const { return width_; }
    std::uint32_t height() const { return height_; }

    bool contains(std::uint32_t x, std::uint32_t y) const { return (row(y)[x / 64] >> (x % 64) & 1) != 0; }
    void insert(std::uint32_t x, std::uint32_t y) { row(y)[x / 64] |= std::uint64_t{1} << (x % 64); }

    // Pixel x is bit x % 64 of word x / 64. Bits past the width are 0.
    std::span<std::uint64_t> row(std::uint32_t y) {
        return {&words_[words_for(width_) * y], words_for(width_)};
    }
    std::span<const std::uint64_t> row(std::uint32_t y) const {
        return {&words_[words_for(width_) * y], words_for(width_)};
    }

private:
    std::uint32_t width_ = 0;
    std::uint32_t height_ = 0;
    std::vector<std::uint64_t> words_;
};

}  // namespace acrender::gates
