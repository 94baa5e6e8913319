// The look-up tables that decode DEFLATE's Huffman codes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>

namespace acrender::image {

class InflateError : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

namespace deflate {

// The length of each symbol's code, or 0 if it has none.
using Lengths = std::span<const std::uint8_t>;

// How many bits of input index each first-level table.
constexpr unsigned literal_bits = 11;
constexpr unsigned distance_bits = 8;
constexpr unsigned header_bits = 7;

// A table entry. Bits 0-5 count the bits to consume. Bits 6-7 count up to three literals, which fill
// the other bytes. With no literals, bits 8-11 are the length of the code, without its extra bits,
// and bits 16-31 are the base of a length or distance, or the position of a second-level table.
constexpr std::uint32_t one_literal = 1 << 6;
constexpr std::uint32_t any_literals = 3 << 6;
constexpr std::uint32_t second_level = 1 << 14;
constexpr std::uint32_t stop = 1 << 15;
constexpr std::uint32_t invalid = stop | 1 << 16;

struct Tables {
    // A first level, then room for a full second level under each long code.
    std::array<std::uint32_t, (1 << literal_bits) + (288 << (15 - literal_bits))> literals;
    std::array<std::uint32_t, (1 << distance_bits) + (32 << (15 - distance_bits))> distances;
};

// For the code lengths in a block's header. An entry's base is its symbol.
using HeaderTable = std::array<std::uint32_t, 1 << header_bits>;

// Both throw InflateError for lengths that make no valid code.
void build_tables(Lengths literals, Lengths distances, Tables& tables);
HeaderTable build_header_table(Lengths lengths);

}  // namespace deflate

}  // namespace acrender::image
