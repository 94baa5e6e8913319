// Reads an image a strip at a time, so that memory does not grow with its height.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/image/image.hpp"
#include "core/image/png_file.hpp"
#include "core/image/png_filters.hpp"

namespace acrender::image {

constexpr std::uint32_t strip_count(std::uint32_t height) { return (height + strip_rows - 1) / strip_rows; }

// The last strip may be short.
constexpr std::uint32_t rows_in_strip(std::uint32_t strip, std::uint32_t height) {
    return std::min(strip_rows, height - strip * strip_rows);
}

// RGBA rows.
struct Strip {
    const std::uint8_t* first = nullptr;
    std::size_t stride = 0;
    std::uint32_t rows = 0;
    bool deep = false;  // samples have 16 bits, in the machine's byte order

    const std::uint8_t* row(std::uint32_t index) const { return first + index * stride; }
};

// Rounds 16-bit samples to 8 bits.
void narrow_samples(const std::uint8_t* deep, std::size_t samples, std::uint8_t* out);

// Room for the strips of one reader, with margins. It is allocated on first use.
class StripBuffer {
public:
    static std::size_t stride_for(std::size_t row_size) { return row_size + 2 * row_margin; }
    std::uint8_t* first_row(std::size_t row_size);

private:
    std::unique_ptr<std::uint8_t[]> bytes_;
};

class StripReader {
public:
    virtual ~StripReader() = default;

    // Strips must be read in order, from 0. The result lasts until `buffer` is used again.
    // Reading the last one also checks the end of the data. Damage is exit 2.
    virtual Strip read(std::uint32_t strip, StripBuffer& buffer) = 0;
};

// The file or the pixels must outlive the reader.
std::unique_ptr<StripReader> read_strips(const PngFile& file);
std::unique_ptr<StripReader> read_strips(ImageView image);
// What read_strips() uses for a file that is not plain.
std::unique_ptr<StripReader> read_strips_with_libpng(const PngFile& file);

// The bytes that a file's compressed data must hold: the rows of every pass, with their filter types.
std::uint64_t filtered_size(const PngHeader& header);
// Exit 2 unless it holds just that many, under a sound checksum.
void check_compressed_data(const PngFile& file);

// encode_png() compresses and filters each strip on its own, in one IDAT chunk. This is a file's list
// of such strips, or is empty if the file is not laid out that way. The layout proves nothing: other
// programs can write it too, with strips that do depend on each other.
std::vector<base::ByteView> separate_strips(const PngFile& file);

// The file must be read from its start after all.
struct StripsNotSeparate : std::exception {};

class SeparateStripReader : public StripReader {
public:
    // Unlike other readers, read() takes strips in any order. It throws StripsNotSeparate unless the
    // strip decodes to exactly its rows with no help from those before it.
    static std::unique_ptr<SeparateStripReader> open(const PngFile& file,
                                                     std::span<const base::ByteView> strips);

    // The file's Adler-32 less the share of each strip that has been read. It is equal for two intact
    // files whose unread strips are equal, and 0 for one with none unread.
    virtual std::uint32_t unread_checksum() const = 0;
};

}  // namespace acrender::image
