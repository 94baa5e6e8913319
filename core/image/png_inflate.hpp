// Decompresses DEFLATE a piece at a time.
//
// Inflating is most of the cost of a comparison, and no packaged library fits: zlib takes over twice as
// long, libdeflate needs the whole image in memory, and ISA-L is slow on flat images and has no static
// archive. None of the fast ones can tell whether a strip stands alone.
#pragma once

#include <functional>
#include <memory>

#include "core/base/bytes.hpp"
#include "core/image/png_inflate_tables.hpp"

namespace acrender::image {

class Inflater {
public:
    // Returns the next piece of input, or nothing at its end.
    using Input = std::function<base::ByteView()>;

    // A caller may load this many bytes before a result, and this many beyond `largest_read`.
    static constexpr std::size_t margin = 512;

    explicit Inflater(std::size_t largest_read);

    // Begins a stream that has no history to refer to.
    void start(Input input);

    // The next `size` bytes of output, valid until the next call.
    const std::uint8_t* read(std::size_t size);

    // Whole bytes outside the blocks, such as zlib's header, with the first one highest.
    std::uint32_t read_plain(unsigned bytes);

    // Each throws if there is more output. The first runs to the end of the final block. The second
    // runs to the end of the input, which must fall between two blocks, before any final one.
    void finish_stream();
    void finish_flushed();

private:
    enum class Block { none, stored, coded };

    void step(std::size_t wanted);
    void step_without_output();
    void top_up();
    std::uint32_t take_bits(unsigned count);
    void begin_block();
    void read_code_lengths();
    void use_fixed_codes();

    Input input_;
    base::ByteView piece_;
    bool input_ended_ = false;
    std::unique_ptr<std::uint8_t[]> in_;
    std::size_t in_size_ = 0;
    std::size_t in_bit_ = 0;

    std::unique_ptr<std::uint8_t[]> out_;  // the margin, the window, then what is being read
    std::size_t history_start_ = 0;
    std::size_t read_end_ = 0;
    std::size_t out_end_ = 0;  // a match may have run past read_end_

    Block block_ = Block::none;
    bool final_block_ = false;
    bool fixed_codes_ = false;
    std::size_t stored_left_ = 0;
    std::unique_ptr<deflate::Tables> tables_;
};

}  // namespace acrender::image
