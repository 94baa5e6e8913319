#include "core/image/png.hpp"

#include <cstring>

#include "core/base/error.hpp"
#include "core/image/mips.hpp"
#include "core/image/png_strips.hpp"
#include "core/image/png_writer.hpp"

namespace acrender::image {

namespace {

constexpr std::uint64_t max_pixels_in_memory = 16384 * 16384;

Image decode(const PngFile& file) {
    Image image{file.header().width, file.header().height};
    if (std::uint64_t{image.width} * image.height > max_pixels_in_memory) {
        base::fail_input("{}: is {}x{}, over the limit of {} pixels. Use a smaller image.", file.name(),
                         image.width, image.height, max_pixels_in_memory);
    }
    const std::size_t row_size = std::size_t{image.width} * 4;
    reserve_mip_chain(image.pixels, image.width, image.height);
    const auto reader = read_strips(file);
    StripBuffer buffer;
    base::Bytes narrowed(row_size);
    for (std::uint32_t index = 0; index < strip_count(image.height); ++index) {
        const Strip strip = reader->read(index, buffer);
        for (std::uint32_t y = 0; y < strip.rows; ++y) {
            if (strip.deep) narrow_samples(strip.row(y), row_size, narrowed.data());
            const std::uint8_t* row = strip.deep ? narrowed.data() : strip.row(y);
            image.pixels.insert(image.pixels.end(), row, row + row_size);
        }
    }
    return image;
}

}  // namespace

Image decode_png(base::ByteView bytes, std::string_view name) { return decode(PngFile(bytes, name)); }

Image read_png(const base::Path& path) { return decode(PngFile(path)); }

base::Bytes encode_png(ImageView image) {
    const std::size_t pixels = std::size_t{image.width} * image.height;
    if (pixels == 0 || image.pixels.size() != pixels * 4) {
        base::fail_run("{} bytes cannot be written as a {}x{} PNG.", image.pixels.size(), image.width,
                       image.height);
    }
    const bool opaque = is_opaque(image.pixels.data(), pixels);
    const PngHeader header{
        .width = image.width, .height = image.height, .color = opaque ? PngHeader::rgb : PngHeader::rgba};
    const std::size_t size = header.row_size() - 1;
    base::Bytes row(size + 2 * row_margin);
    base::Bytes above(row.size());
    base::Bytes filtered(header.row_size() * strip_rows + row_margin);
    PngWriter writer(header);
    for (std::uint32_t strip = 0; strip < strip_count(image.height); ++strip) {
        // Under a row of zeros Paeth's filter is Sub, which keeps the strip independent.
        std::fill(above.begin(), above.end(), 0);
        const std::uint32_t rows = rows_in_strip(strip, image.height);
        for (std::uint32_t y = 0; y < rows; ++y) {
            const std::uint8_t* source = &image.pixels[std::size_t{strip * strip_rows + y} * image.width * 4];
            if (opaque) {
                drop_alpha(source, image.width, &row[row_margin]);
            } else {
                std::memcpy(&row[row_margin], source, size);
            }
            std::uint8_t* out = &filtered[y * header.row_size()];
            out[0] = y == 0 ? filter_sub : filter_paeth;
            filter_row(&row[row_margin], &above[row_margin], size, header.channels(), out + 1);
            row.swap(above);
        }
        writer.add_strip({filtered.data(), rows * header.row_size()});
    }
    return writer.finish();
}

void write_png(const base::Path& path, ImageView image) { base::write_file(path, encode_png(image)); }

}  // namespace acrender::image
