#include "core/image/png_inflate_tables.hpp"

#include <algorithm>
#include <numeric>

#include "core/image/png_huffman.hpp"

namespace acrender::image::deflate {

namespace {

constexpr std::uint32_t range_entry(Range range, unsigned length) {
    return range.base << 16 | length << 8 | (length + range.extra);
}

constexpr std::uint32_t literal_entry(unsigned symbol, unsigned length) {
    if (symbol < end_of_block) return symbol << 8 | one_literal | length;
    if (symbol == end_of_block) return stop | length;
    return symbol < literal_symbols ? range_entry(length_range(symbol), length) : invalid;
}

constexpr std::uint32_t distance_entry(unsigned symbol, unsigned length) {
    return symbol < distance_symbols ? range_entry(distance_range(symbol), length) : invalid;
}

constexpr std::uint32_t header_entry(unsigned symbol, unsigned length) { return symbol << 16 | length; }

// The first bits of the input that lead to an entry.
struct Prefix {
    std::uint32_t code;
    std::uint32_t entry;
};

// A code's symbols, grouped by length and in order within a group.
class Codes {
public:
    template <class EntryOf>
    Codes(Lengths lengths, unsigned first_bits, EntryOf entry_of) {
        std::array<std::uint16_t, 288> codes;
        const int unused = assign_codes(lengths, codes.data());
        for (const std::uint8_t length : lengths) ++ends_[length];
        while (longest > 0 && ends_[longest] == 0) --longest;
        // As in zlib, only a lone one-bit code, or none, may leave part of the code space unused.
        if (unused < 0 || (unused > 0 && longest > 1))
            throw InflateError("its compressed data has an invalid Huffman code");
        std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
        for (unsigned symbol = 0; symbol < lengths.size(); ++symbol) {
            const unsigned length = lengths[symbol];
            sorted_[ends_[length]++] = {codes[symbol],
                                        entry_of(symbol, length > first_bits ? length - first_bits : length)};
            literals_[length] += symbol < end_of_block ? 1 : 0;
        }
    }

    std::span<const Prefix> of_length(unsigned length) const {
        return {sorted_.data() + ends_[length - 1], sorted_.data() + ends_[length]};
    }
    std::span<const Prefix> literals_of_length(unsigned length) const {
        return of_length(length).first(literals_[length]);
    }

    unsigned longest = 15;

private:
    std::array<Prefix, 288> sorted_;
    std::array<unsigned, 16> ends_{};
    std::array<unsigned, 16> literals_{};
};

// Filtered pixels are mostly literals with short codes, so one look-up can often decode two or three.
class LiteralJoiner {
public:
    // Enters the sequences whose codes have exactly `length` bits in all. Call it for rising lengths.
    void enter(const Codes& codes, unsigned length, std::uint32_t* table) {
        std::size_t count = ends_[length - 1];
        for (unsigned before = 1; before < length; ++before) {
            for (const Prefix last : codes.literals_of_length(length - before)) {
                const std::uint32_t code = last.code << before;
                const std::uint32_t as_second = (last.entry & 0xff) + (last.entry >> 8 << 16);
                const std::uint32_t as_third = (last.entry & 0xff) + (last.entry >> 8 << 24);
                for (const Prefix first : codes.literals_of_length(before)) {
                    pairs_[count++] = {first.code | code, first.entry + as_second};
                    table[first.code | code] = first.entry + as_second;
                }
                for (std::size_t i = ends_[before - 1]; i < ends_[before]; ++i)
                    table[pairs_[i].code | code] = pairs_[i].entry + as_third;
            }
        }
        ends_[length] = count;
    }

private:
    std::array<Prefix, 1 << literal_bits> pairs_;  // none is a prefix of another, so they fit
    std::array<std::size_t, literal_bits + 1> ends_{};
};

// The first level grows a bit at a time: doubling it repeats the entries of all shorter codes.
template <unsigned first_bits, auto entry_of>
void build_table(Lengths lengths, std::uint32_t* table) {
    const Codes codes(lengths, first_bits,
                      [](unsigned symbol, unsigned length) { return entry_of(symbol, length); });
    LiteralJoiner joiner;
    table[0] = invalid;
    for (unsigned length = 1; length <= first_bits; ++length) {
        std::copy_n(table, 1 << (length - 1), table + (1 << (length - 1)));
        for (const Prefix prefix : codes.of_length(length)) table[prefix.code] = prefix.entry;
        if (first_bits == literal_bits) joiner.enter(codes, length, table);
    }
    unsigned free = 1 << first_bits;
    for (unsigned length = first_bits + 1; length <= codes.longest; ++length) {
        const unsigned second_bits = codes.longest - first_bits;
        for (const Prefix prefix : codes.of_length(length)) {
            std::uint32_t& link = table[prefix.code % (1 << first_bits)];
            if (link == invalid) {
                link = free << 16 | second_level | second_bits << 8 | first_bits;
                free += 1 << second_bits;
            }
            for (unsigned at = prefix.code >> first_bits; at < 1U << second_bits;
                 at += 1 << (length - first_bits)) {
                table[(link >> 16) + at] = prefix.entry;
            }
        }
    }
}

}  // namespace

void build_tables(Lengths literals, Lengths distances, Tables& tables) {
    build_table<literal_bits, literal_entry>(literals, tables.literals.data());
    build_table<distance_bits, distance_entry>(distances, tables.distances.data());
}

HeaderTable build_header_table(Lengths lengths) {
    HeaderTable table;
    build_table<header_bits, header_entry>(lengths, table.data());
    if (std::count(table.begin(), table.end(), invalid) > 0)
        throw InflateError("its compressed data has an invalid Huffman code");
    return table;
}

}  // namespace acrender::image::deflate
