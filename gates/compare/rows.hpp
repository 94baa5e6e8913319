// The work done on each pixel of a row, in vector code.
#pragma once

#include <cstdint>
#include <span>

namespace acrender::gates {

// Rows of deltas are padded with zeros to a multiple of this many pixels. RGBA rows need no padding.
constexpr std::size_t row_block = 64;

// For each pixel, the largest difference in a channel, or 0 if both pixels are fully transparent.
void channel_deltas(const std::uint8_t* expected, const std::uint8_t* actual, std::size_t width,
                    std::uint8_t* deltas);

struct RowTotals {
    std::uint32_t differing = 0;
    std::uint8_t largest_delta = 0;
};

// Sets the bit of each pixel whose delta is more than the tolerance.
RowTotals mark_differing(const std::uint8_t* deltas, std::uint8_t tolerance, std::span<std::uint64_t> bits);

// The sixteen colours of a diff image: greys for the context, then these.
enum DiffColor : std::uint8_t {
    small_difference = 11,
    medium_difference,
    large_difference,
    cluster_box,
    masked_area
};
constexpr std::uint8_t largest_small_delta = 8;
constexpr std::uint8_t largest_medium_delta = 48;

// Two pixels to a byte, the first in the high half.
void paint_diff_row(const std::uint8_t* context, const std::uint8_t* deltas, std::size_t width,
                    std::uint8_t tolerance, std::uint8_t* out);

// Calls visit(x) for each bit of `row` that `pattern`, which repeats for each word, also has.
template <class Visit>
void for_each_bit(std::span<const std::uint64_t> row, std::uint64_t pattern, const Visit& visit) {
    for (std::size_t word = 0; word < row.size(); ++word) {
        for (std::uint64_t bits = row[word] & pattern; bits != 0; bits &= bits - 1)
            visit(word * 64 + __builtin_ctzll(bits));
    }
}

}  // namespace acrender::gates
