#include "bench/compare_inputs.hpp"

#include <png.h>

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/image/png.hpp"
#include "core/image/png_filters.hpp"
#include "core/image/png_writer.hpp"

namespace acrender::bench {

namespace {

using image::Image;

std::uint8_t* pixel(Image& image, std::size_t x, std::size_t y) {
    return &image.pixels[(y * image.width + x) * 4];
}

Image with_30_pixels_changed(Image image) {
    for (std::uint32_t i = 0; i < 30; ++i) {
        std::uint8_t* color = pixel(image, image.width / 2 + i % 6, image.height / 2 + i / 6);
        for (int channel = 0; channel < 3; ++channel) color[channel] ^= 0x80;
    }
    return image;
}

// All of it moves three pixels, which leaves many small clusters, and the lower half gets lighter.
Image heavily_changed(Image image) {
    std::rotate(image.pixels.begin(), image.pixels.begin() + 12, image.pixels.end());
    for (std::size_t i = image.pixels.size() / 2; i < image.pixels.size(); ++i)
        image.pixels[i] = std::min(255, image.pixels[i] + 40);
    return image;
}

}  // namespace

Image resized(const Image& source, std::uint32_t width, std::uint32_t height) {
    const auto mirrored = [](std::uint32_t at, std::uint32_t size) {
        return at / size % 2 == 0 ? at % size : size - 1 - at % size;
    };
    Image image{width, height, base::Bytes(std::size_t{width} * height * 4, 255)};
    for (std::uint32_t y = 0; y < height; ++y) {
        for (std::uint32_t x = 0; x < width; ++x) {
            std::copy_n(source.at(mirrored(x, source.width), mirrored(y, source.height)).begin(), 3,
                        pixel(image, x, y));
        }
    }
    return image;
}

base::Bytes encode_with_libpng(const Image& image, int level) {
    base::Bytes file;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const png_rw_ptr append = [](png_structp self, png_bytep data, std::size_t size) {
        auto& out = *static_cast<base::Bytes*>(png_get_io_ptr(self));
        out.insert(out.end(), data, data + size);
    };
    png_set_write_fn(png, &file, append, [](png_structp /*self*/) {});
    png_set_compression_level(png, level);
    png_set_IHDR(png, info, image.width, image.height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, 0, 0);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (std::size_t y = 0; y < image.height; ++y) png_write_row(png, &image.pixels[y * image.width * 4]);
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return file;
}

void write_variants(const Image& frame, const base::Path& folder) {
    const Image few = with_30_pixels_changed(frame);
    const Image heavy = heavily_changed(frame);
    const struct {
        const char* name;
        const Image& image;
        int level;
    } variants[] = {
        {"base.png", frame, 6}, {"few.png", few, 6}, {"heavy.png", heavy, 6}, {"re-encoded.png", frame, 4}};
    base::parallel_for(std::size(variants), [&](std::size_t i) {
        base::write_file(folder / variants[i].name, encode_with_libpng(variants[i].image, variants[i].level));
    });
    base::write_file(folder / "identical.png", base::read_file(folder / "base.png"));
    image::write_png(folder / "own-base.png", frame);
    image::write_png(folder / "own-few.png", few);
}

void write_pattern(const base::Path& path, std::uint32_t side,
                   bool (*lit)(std::uint32_t x, std::uint32_t y)) {
    const image::PngHeader header{.width = side, .height = side};
    base::Bytes strip(header.row_size() * image::strip_rows);
    for (std::uint32_t y = 0; y < image::strip_rows; ++y) {
        for (std::uint32_t x = 0; x < side; ++x)
            std::fill_n(&strip[y * header.row_size() + 1 + x * 3], 3, lit(x, y) ? 255 : 0);
    }
    image::PngWriter writer(header);
    for (std::uint32_t y = 0; y < side; y += image::strip_rows) writer.add_strip(strip);
    base::write_file(path, writer.finish());
}

}  // namespace acrender::bench
