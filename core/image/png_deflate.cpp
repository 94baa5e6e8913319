#include "core/image/png_deflate.hpp"

#include <algorithm>
#include <memory>

#include "core/image/png_huffman.hpp"
#include "core/image/simd.hpp"

namespace acrender::image {

namespace {

using namespace deflate;

// Four codes of this length fit in a word beside the bits left from the last.
constexpr unsigned longest_code = 14;

// The bytes from `start` to `end` repeat the one before them.
struct Repeat {
    std::uint32_t start;
    std::uint32_t end;
};

// The last repeat is empty and marks the end of the strip.
std::vector<Repeat> find_repeats(base::ByteView strip) {
    const std::uint8_t* const bytes = strip.data();
    const auto size = static_cast<std::uint32_t>(strip.size());
    const auto changes = [bytes](std::size_t at) {
        return load_word<std::uint64_t>(bytes + at) ^ load_word<std::uint64_t>(bytes + at - 1);
    };
    std::vector<Repeat> repeats;
    for (std::uint32_t at = 1; at + 8 <= size; at += 8) {
        if (changes(at) != 0) continue;
        // The word before this one holds a change, so two repeats never overlap.
        const std::uint32_t start = at == 1 ? at : at - std::countl_zero(changes(at - 8)) / 8;
        while (at + 8 <= size && changes(at) == 0) at += 8;
        repeats.push_back({start, at + 8 <= size ? at + std::countr_zero(changes(at)) / 8 : at});
    }
    repeats.push_back({size, size});
    return repeats;
}

// The length of the first match of a repeat, leaving at least 3, the shortest match, for any next one.
unsigned first_match(unsigned length) {
    return length <= longest_match ? length : std::min(length - 3, longest_match);
}

constexpr auto symbol_of_length = [] {
    std::array<std::uint16_t, longest_match + 1> symbols{};
    for (unsigned symbol = end_of_block + 1; symbol < literal_symbols; ++symbol) {
        for (unsigned length = length_range(symbol).base; length <= longest_match; ++length)
            symbols[length] = symbol;
    }
    return symbols;
}();

template <std::size_t size>
struct Code {
    std::array<std::uint8_t, size> lengths{};
    std::array<std::uint16_t, size> bits{};
};

// Huffman's code for at least two used symbols. Rare ones count as more common until it fits the limit.
template <std::size_t size>
Code<size> make_code(const std::array<std::uint32_t, size>& counts, unsigned limit) {
    std::array<std::uint64_t, size> order;  // the count, then the symbol
    std::size_t leaves = 0;
    std::uint64_t total = 0;
    for (std::size_t symbol = 0; symbol < size; ++symbol) {
        if (counts[symbol] > 0) order[leaves++] = std::uint64_t{counts[symbol]} << 16 | symbol;
        total += counts[symbol];
    }
    std::sort(order.begin(), order.begin() + leaves);
    const std::size_t root = 2 * leaves - 2;
    std::array<std::uint64_t, 2 * size> weights;
    std::array<std::uint16_t, 2 * size> parents;
    std::array<std::uint8_t, 2 * size> depths;
    for (std::uint64_t least = (total >> limit) + 1;; least *= 2) {
        for (std::size_t i = 0; i < leaves; ++i) weights[i] = std::max(order[i] >> 16, least);
        std::size_t leaf = 0;
        std::size_t branch = leaves;
        for (std::size_t node = leaves; node <= root; ++node) {
            weights[node] = 0;
            for (int child = 0; child < 2; ++child) {
                const bool use_leaf = leaf < leaves && (branch == node || weights[leaf] <= weights[branch]);
                const std::size_t lightest = use_leaf ? leaf++ : branch++;
                weights[node] += weights[lightest];
                parents[lightest] = node;
            }
        }
        depths[root] = 0;
        for (std::size_t node = root; node-- > 0;) depths[node] = depths[parents[node]] + 1;
        if (depths[0] <= limit) break;
    }
    Code<size> code;
    for (std::size_t i = 0; i < leaves; ++i) code.lengths[order[i] & 0xffff] = depths[i];
    assign_codes(code.lengths, code.bits.data());
    return code;
}

using LiteralCode = Code<literal_symbols>;

LiteralCode code_for(base::ByteView strip, const std::vector<Repeat>& repeats) {
    // Separate tallies, because an increment must wait for the last one of the same counter.
    std::array<std::array<std::uint32_t, literal_symbols>, 8> tallies{};
    auto& counts = tallies[0];
    std::size_t at = 0;
    for (const Repeat& repeat : repeats) {
        for (; at + tallies.size() <= repeat.start; at += tallies.size()) {
#pragma GCC unroll 8
            for (std::size_t i = 0; i < tallies.size(); ++i) ++tallies[i][strip[at + i]];
        }
        for (; at < repeat.start; ++at) ++tallies[at % tallies.size()][strip[at]];
        for (unsigned left = repeat.end - repeat.start; left > 0; left -= first_match(left)) {
            ++counts[symbol_of_length[first_match(left)]];
        }
        at = repeat.end;
    }
    for (std::size_t i = 1; i < tallies.size(); ++i) {
        for (std::size_t byte = 0; byte < 256; ++byte) counts[byte] += tallies[i][byte];
    }
    counts[end_of_block] = 1;
    return make_code(counts, longest_code);
}

class BitWriter {
public:
    explicit BitWriter(std::uint8_t* out) : out_(out) {}

    // At most 56 bits. Writes up to 8 bytes past them.
    void put(std::uint64_t bits, unsigned count) {
        pending_ |= bits << count_;
        count_ += count;
        store_word(out_, pending_);
        out_ += count_ / 8;
        pending_ >>= count_ & 56;
        count_ %= 8;
    }
    void pad_to_byte() { put(0, -count_ % 8); }
    std::uint8_t* end() const { return out_; }

private:
    std::uint8_t* out_;
    std::uint64_t pending_ = 0;
    unsigned count_ = 0;
};

void put_header(BitWriter& writer, const LiteralCode& code) {
    // Two distance codes of one bit make a complete code. Only the first, for distance 1, is used.
    std::array<std::uint8_t, literal_symbols + 2> lengths;
    lengths.fill(1);
    std::copy(code.lengths.begin(), code.lengths.end(), lengths.begin());
    std::array<std::uint32_t, header_order.size()> counts{};
    for (const std::uint8_t length : lengths) ++counts[length];
    const auto header_code = make_code(counts, 7);
    writer.put(0b100, 3);  // not final, with codes of its own
    writer.put(literal_symbols - 257, 5);
    writer.put(2 - 1, 5);
    writer.put(header_order.size() - 4, 4);
    for (const std::uint8_t symbol : header_order) writer.put(header_code.lengths[symbol], 3);
    for (const std::uint8_t length : lengths)
        writer.put(header_code.bits[length], header_code.lengths[length]);
}

[[gnu::always_inline]] inline BitWriter put_symbols(BitWriter writer, const std::uint8_t* bytes,
                                                    const std::vector<Repeat>& repeats,
                                                    const LiteralCode& code) {
    std::size_t at = 0;
    for (const Repeat repeat : repeats) {
        for (; at + 4 <= repeat.start; at += 4) {
            std::uint64_t bits = 0;
            unsigned count = 0;
#pragma GCC unroll 4
            for (std::size_t i = 0; i < 4; ++i) {
                bits |= std::uint64_t{code.bits[bytes[at + i]]} << count;
                count += code.lengths[bytes[at + i]];
            }
            writer.put(bits, count);
        }
        for (; at < repeat.start; ++at) writer.put(code.bits[bytes[at]], code.lengths[bytes[at]]);
        for (unsigned left = repeat.end - repeat.start; left > 0; left -= first_match(left)) {
            const unsigned symbol = symbol_of_length[first_match(left)];
            const Range range = length_range(symbol);
            writer.put(code.bits[symbol] | (first_match(left) - range.base) << code.lengths[symbol],
                       code.lengths[symbol] + range.extra + 1);
        }
        at = repeat.end;
    }
    return writer;
}

#ifdef __x86_64__
// The same code with BMI2's shifts.
ACRENDER_TARGET_32 BitWriter put_with_bmi2(BitWriter writer, const std::uint8_t* bytes,
                                           const std::vector<Repeat>& repeats, const LiteralCode& code) {
    return put_symbols(writer, bytes, repeats, code);
}
#endif

BitWriter put_body(BitWriter writer, const std::uint8_t* bytes, const std::vector<Repeat>& repeats,
                   const LiteralCode& code) {
#ifdef __x86_64__
    if (vector_bytes() >= 32) return put_with_bmi2(writer, bytes, repeats, code);
#endif
    return put_symbols(writer, bytes, repeats, code);
}

}  // namespace

void deflate_strip(base::ByteView strip, base::Bytes& out) {
    const std::vector<Repeat> repeats = find_repeats(strip);
    const LiteralCode code = code_for(strip, repeats);
    constexpr std::size_t longest_header = 512;
    const std::unique_ptr<std::uint8_t[]> buffer(
        new std::uint8_t[strip.size() * longest_code / 8 + longest_header]);
    BitWriter writer(buffer.get());
    put_header(writer, code);
    writer = put_body(writer, strip.data(), repeats, code);
    writer.put(code.bits[end_of_block], code.lengths[end_of_block]);
    writer.put(0, 3);
    writer.pad_to_byte();
    writer.put(0xffff0000, 32);
    out.insert(out.end(), buffer.get(), writer.end());
}

}  // namespace acrender::image
