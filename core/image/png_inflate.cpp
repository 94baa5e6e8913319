#include "core/image/png_inflate.hpp"

#include <algorithm>

#include "core/image/png_huffman.hpp"
#include "core/image/simd.hpp"

namespace acrender::image {

namespace {

using namespace deflate;

constexpr std::size_t input_capacity = 16384;
// More than the longest block header. At the end of the input this many zeros follow it, so that
// nothing needs to look for the end before it has been passed.
constexpr std::size_t input_lookahead = 1024;
constexpr std::size_t output_start = Inflater::margin + window_size;

[[noreturn]] void fail(const char* cause) { throw InflateError(cause); }

// May write 32 bytes past the match.
[[gnu::always_inline]] inline void copy_match(std::uint8_t* out, std::size_t distance, std::size_t length) {
    using Wide = std::array<std::uint64_t, 2>;
    const std::uint8_t* const end = out + length;
    if (distance >= 16) {
        do {
            store_word(out, load_word<Wide>(out - distance));
            store_word(out + 16, load_word<Wide>(out + 16 - distance));
            out += 32;
        } while (out < end);
    } else if (distance > 8) {
        for (; out < end; out += 8) store_word(out, load_word<std::uint64_t>(out - distance));
    } else {
        // A short period is repeated in a register: reading back what was just stored would stall.
        static constexpr std::uint64_t repeat[] = {0,
                                                   0x0101010101010101,
                                                   0x0001000100010001,
                                                   0x0001000001000001,
                                                   0x100000001,
                                                   0x10000000001,
                                                   0x1000000000001,
                                                   0x100000000000001,
                                                   1};
        static constexpr std::uint8_t steps[] = {0, 8, 8, 6, 8, 5, 6, 7, 8};
        const std::uint64_t pattern =
            (load_word<std::uint64_t>(out - 8) >> (64 - 8 * distance)) * repeat[distance];
        const std::size_t step = steps[distance];
        do {
            store_word(out, pattern);
            store_word(out + step, pattern);
            store_word(out + step * 2, pattern);
            store_word(out + step * 3, pattern);
            out += step * 4;
        } while (out < end);
    }
}

class BitReader {
public:
    BitReader(const std::uint8_t* start, std::size_t bit) : next_(start + bit / 8) {
        refill();
        drop(bit % 8);
    }

    // Afterwards all 64 bits are valid, and at least 56 may be dropped.
    void refill() {
        bits_ |= load_word<std::uint64_t>(next_) << (count_ & 63);
        next_ += (~count_ & 63) / 8;
        count_ |= 56;
    }
    // Only the low six bits of `entry` and of the count matter.
    void drop(std::uint32_t entry) {
        bits_ >>= entry & 63;
        count_ -= entry;
    }
    std::size_t peek(unsigned count) const { return bits_ & ((std::uint64_t{1} << count) - 1); }

    std::size_t take_range(std::uint32_t entry) {
        const std::size_t extra = peek(entry & 63) >> (entry >> 8 & 63);
        drop(entry);
        return (entry >> 16) + extra;
    }
    std::uint32_t descend(const std::uint32_t* table, std::uint32_t link) {
        drop(link);
        return table[(link >> 16) + peek(link >> 8 & 15)];
    }

    const std::uint8_t* next() const { return next_; }
    std::size_t position(const std::uint8_t* start) const { return (next_ - start) * 8 - (count_ & 63); }

private:
    const std::uint8_t* next_;
    std::uint64_t bits_ = 0;
    std::uint32_t count_ = 0;
};

struct Run {
    BitReader in;
    const std::uint8_t* in_limit;
    std::uint8_t* out;
    const std::uint8_t* out_limit;
    const std::uint8_t* history;
};

// Decodes at least one symbol, and goes on until a limit is reached. True at the end of the block.
[[gnu::always_inline]] inline bool decode_symbols(Run& run, const Tables& tables) {
    BitReader in = run.in;
    std::uint8_t* out = run.out;
    const std::uint32_t* const literals = tables.literals.data();
    std::uint32_t entry = literals[in.peek(literal_bits)];
    const auto put_literals = [&] {
        in.drop(entry);
        store_word(out, entry >> 8);
        out += entry >> 6 & 3;
        entry = literals[in.peek(literal_bits)];
        return (entry & any_literals) != 0;
    };
    bool ended = false;
    do {
        in.refill();
        if ((entry & any_literals) != 0) {
            // NOLINTNEXTLINE(misc-redundant-expression): each call consumes input.
            if (put_literals() && put_literals() && put_literals()) {
                put_literals();
                continue;
            }
            in.refill();
        }
        if ((entry & (second_level | stop)) != 0) [[unlikely]] {
            if ((entry & second_level) != 0) entry = in.descend(literals, entry);
            if ((entry & any_literals) != 0) {
                put_literals();
                continue;
            }
            if (entry == invalid) fail("its compressed data has an invalid symbol");
            if ((entry & stop) != 0) {
                in.drop(entry);
                ended = true;
                break;
            }
        }
        const std::size_t length = in.take_range(entry);
        entry = tables.distances[in.peek(distance_bits)];
        if ((entry & (second_level | stop)) != 0) [[unlikely]] {
            if ((entry & second_level) != 0) entry = in.descend(tables.distances.data(), entry);
            if (entry == invalid) fail("its compressed data has an invalid distance");
        }
        const std::size_t distance = in.take_range(entry);
        entry = literals[in.peek(literal_bits)];
        if (distance > static_cast<std::size_t>(out - run.history))
            fail("its compressed data refers to bytes before its start");
        copy_match(out, distance, length);
        out += length;
    } while (in.next() < run.in_limit && out < run.out_limit);
    run.in = in;
    run.out = out;
    return ended;
}

#ifdef __x86_64__
// The same code with BMI2's shifts.
ACRENDER_TARGET_32 bool decode_with_bmi2(Run& run, const Tables& tables) {
    return decode_symbols(run, tables);
}
#endif

bool decode(Run& run, const Tables& tables) {
#ifdef __x86_64__
    if (vector_bytes() >= 32) return decode_with_bmi2(run, tables);
#endif
    return decode_symbols(run, tables);
}

}  // namespace

Inflater::Inflater(std::size_t largest_read)
    : in_(new std::uint8_t[input_capacity + input_lookahead]),
      out_(new std::uint8_t[output_start + largest_read + margin]),
      tables_(new Tables) {}

void Inflater::start(Input input) {
    input_ = std::move(input);
    piece_ = {};
    input_ended_ = final_block_ = false;
    in_size_ = in_bit_ = 0;
    history_start_ = read_end_ = out_end_ = output_start;
    block_ = Block::none;
}

const std::uint8_t* Inflater::read(std::size_t size) {
    const std::size_t history = std::min(read_end_ - history_start_, window_size);
    history_start_ = output_start - history;
    std::memmove(&out_[history_start_], &out_[read_end_ - history], history + out_end_ - read_end_);
    out_end_ -= read_end_ - output_start;
    read_end_ = output_start + size;
    while (out_end_ < read_end_) {
        if (block_ == Block::none && final_block_) fail("it holds fewer pixels than its header says");
        step(read_end_);
    }
    return &out_[output_start];
}

std::uint32_t Inflater::read_plain(unsigned bytes) {
    top_up();
    in_bit_ += -in_bit_ % 8;
    std::uint32_t value = 0;
    while (bytes-- > 0) value = value << 8 | take_bits(8);
    return value;
}

void Inflater::finish_stream() {
    do {
        step_without_output();
    } while (block_ != Block::none || !final_block_);
}

void Inflater::finish_flushed() {
    do {
        step_without_output();
        top_up();
        if (final_block_) fail("its compressed data ends early");
    } while (block_ != Block::none || in_bit_ != in_size_ * 8);
}

void Inflater::step_without_output() {
    if (out_end_ == read_end_ && (block_ != Block::none || !final_block_)) step(read_end_ + 1);
    if (out_end_ != read_end_) fail("it holds more pixels than its header says");
}

void Inflater::step(std::size_t wanted) {
    top_up();
    if (block_ == Block::none) {
        begin_block();
    } else if (block_ == Block::stored) {
        const std::size_t size = std::min({stored_left_, wanted - out_end_, in_size_ - in_bit_ / 8});
        if (size == 0 && stored_left_ > 0) fail("its compressed data is cut short");
        std::memcpy(&out_[out_end_], &in_[in_bit_ / 8], size);
        in_bit_ += size * 8;
        out_end_ += size;
        stored_left_ -= size;
        if (stored_left_ == 0) block_ = Block::none;
    } else {
        Run run{BitReader(in_.get(), in_bit_), &in_[input_ended_ ? in_size_ + 16 : in_size_ - 32],
                &out_[out_end_], &out_[wanted], &out_[history_start_]};
        if (decode(run, *tables_)) block_ = Block::none;
        in_bit_ = run.in.position(in_.get());
        out_end_ = run.out - out_.get();
    }
    if (in_bit_ > in_size_ * 8) fail("its compressed data is cut short");
}

void Inflater::top_up() {
    const std::size_t used = in_bit_ / 8;
    if (input_ended_ || in_size_ - used >= input_lookahead) return;
    in_size_ -= used;
    in_bit_ %= 8;
    std::memmove(in_.get(), &in_[used], in_size_);
    while (in_size_ < input_capacity) {
        if (piece_.empty()) piece_ = input_();
        if (piece_.empty()) {
            input_ended_ = true;
            std::memset(&in_[in_size_], 0, input_lookahead);
            return;
        }
        const std::size_t size = std::min(piece_.size(), input_capacity - in_size_);
        std::memcpy(&in_[in_size_], piece_.data(), size);
        piece_ = piece_.subspan(size);
        in_size_ += size;
    }
}

std::uint32_t Inflater::take_bits(unsigned count) {
    const std::uint32_t bits = load_word<std::uint32_t>(&in_[in_bit_ / 8]) >> in_bit_ % 8;
    in_bit_ += count;
    if (in_bit_ > in_size_ * 8) fail("its compressed data is cut short");
    return bits & ((1U << count) - 1);
}

void Inflater::begin_block() {
    final_block_ = take_bits(1) != 0;
    const std::uint32_t type = take_bits(2);
    block_ = type == 0 ? Block::stored : Block::coded;
    if (type == 0) {
        in_bit_ += -in_bit_ % 8;
        stored_left_ = take_bits(16);
        if (stored_left_ + take_bits(16) != 0xffff) fail("its compressed data has an invalid block length");
    } else if (type == 1) {
        use_fixed_codes();
    } else if (type == 2) {
        read_code_lengths();
    } else {
        fail("its compressed data has an invalid block type");
    }
}

void Inflater::use_fixed_codes() {
    if (fixed_codes_) return;
    std::array<std::uint8_t, 288> literals;
    literals.fill(8);
    std::fill(&literals[144], &literals[256], 9);
    std::fill(&literals[256], &literals[280], 7);
    std::array<std::uint8_t, 32> distances;
    distances.fill(5);
    build_tables(literals, distances, *tables_);
    fixed_codes_ = true;
}

void Inflater::read_code_lengths() {
    constexpr const char* bad_header = "its compressed data has an invalid block header";
    const std::size_t literals = 257 + take_bits(5);
    const std::size_t distances = 1 + take_bits(5);
    const std::size_t listed = 4 + take_bits(4);
    // RFC 1951 lets a header list 32 distance codes, but zlib, and so libpng, stops at 30.
    if (literals > literal_symbols || distances > distance_symbols) fail(bad_header);
    std::array<std::uint8_t, header_order.size()> header_lengths{};
    for (std::size_t i = 0; i < listed; ++i) header_lengths[header_order[i]] = take_bits(3);
    const HeaderTable header_table = build_header_table(header_lengths);

    std::array<std::uint8_t, literal_symbols + distance_symbols> lengths;
    for (std::size_t filled = 0; filled < literals + distances;) {
        const std::uint32_t entry =
            header_table[load_word<std::uint16_t>(&in_[in_bit_ / 8]) >> in_bit_ % 8 & 127];
        take_bits(entry & 7);
        const std::uint32_t symbol = entry >> 16;
        if (symbol < 16) {
            lengths[filled++] = symbol;
            continue;
        }
        const std::size_t repeats = symbol == 18 ? 11 + take_bits(7) : 3 + take_bits(symbol - 14);
        if ((symbol == 16 && filled == 0) || filled + repeats > literals + distances) fail(bad_header);
        std::memset(&lengths[filled], symbol == 16 ? lengths[filled - 1] : 0, repeats);
        filled += repeats;
    }
    if (lengths[end_of_block] == 0) fail(bad_header);
    fixed_codes_ = false;
    build_tables(Lengths(lengths).first(literals), Lengths(lengths).subspan(literals, distances), *tables_);
}

}  // namespace acrender::image
