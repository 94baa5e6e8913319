#include "core/image/png.hpp"

#include <png.h>

#include <cstring>

#include "core/base/error.hpp"

namespace acrender::image {

Image decode_png(base::ByteView bytes, std::string_view name) {
    const auto fail = [](png_structp png, const char* cause) {
        base::fail_input("{}: is not a valid PNG: {}. Make the file again.",
                         *static_cast<std::string_view*>(png_get_error_ptr(png)), std::string(cause));
    };
    struct Reader {
        png_structp png;
        png_infop info;
        ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
    } reader{png_create_read_struct(PNG_LIBPNG_VER_STRING, &name, fail, [](png_structp, const char*) {}),
             nullptr};
    png_structp png = reader.png;
    reader.info = png_create_info_struct(png);
    png_set_read_fn(png, &bytes, [](png_structp self, png_bytep out, std::size_t size) {
        auto& rest = *static_cast<base::ByteView*>(png_get_io_ptr(self));
        if (size > rest.size()) png_error(self, "it is cut short");
        std::memcpy(out, rest.data(), size);
        rest = rest.subspan(size);
    });
    png_set_user_limits(png, 16384, 16384);
    png_read_info(png, reader.info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, reader.info);
    Image image{png_get_image_width(png, reader.info), png_get_image_height(png, reader.info)};
    image.pixels.resize(std::size_t{image.width} * image.height * 4);
    for (int pass = 0; pass < passes; ++pass) {
        for (std::size_t y = 0; y < image.height; ++y)
            png_read_row(png, &image.pixels[y * image.width * 4], nullptr);
    }
    png_read_end(png, nullptr);
    return image;
}

Image read_png(const base::Path& path) { return decode_png(base::MappedFile(path).bytes(), path.native()); }

base::Bytes encode_png(ImageView image) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = image.width;
    png.height = image.height;
    png.format = PNG_FORMAT_RGBA;
    png.flags = PNG_IMAGE_FLAG_FAST;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    base::Bytes bytes(size);
    if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0) {
        base::fail_run("A PNG cannot be encoded: {}.", std::string(png.message));
    }
    bytes.resize(size);
    return bytes;
}

void write_png(const base::Path& path, ImageView image) { base::write_file(path, encode_png(image)); }

}  // namespace acrender::image
