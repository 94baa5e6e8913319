// The reference that the PNG reader is held to.
#pragma once

#include <png.h>
#include <zlib.h>

#include <cstring>
#include <optional>

#include "core/image/png_strips.hpp"

namespace acrender::test {

// Whether zlib finds exactly the image's rows, under a sound checksum.
inline bool ends_soundly(base::ByteView bytes) {
    const image::PngFile file(bytes, "");
    base::Bytes stream;
    for (base::ByteView chunks = file.data_chunks(); !chunks.empty();) {
        const base::ByteView data = image::PngFile::take_chunk(chunks);
        stream.insert(stream.end(), data.begin(), data.end());
    }
    base::Bytes rows(image::filtered_size(file.header()));
    uLongf size = rows.size();
    return uncompress(rows.data(), &size, stream.data(), stream.size()) == Z_OK && size == rows.size();
}

// libpng's whole-image reader. If `strict`, any warning is a refusal, and so is a bad end of the compressed
// data, which libpng can miss.
inline std::optional<base::Bytes> libpng_pixels(base::ByteView file, bool strict = true) {
    base::ByteView unread = file;
    struct Refused : std::exception {};
    const png_error_ptr refuse = [](png_structp, const char*) { throw Refused(); };
    const png_error_ptr ignore = [](png_structp, const char*) {};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse, strict ? refuse : ignore);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &unread, [](png_structp self, png_bytep out, std::size_t size) {
        auto& rest = *static_cast<base::ByteView*>(png_get_io_ptr(self));
        if (size > rest.size()) throw Refused();
        std::memcpy(out, rest.data(), size);
        rest = rest.subspan(size);
    });
    std::optional<base::Bytes> pixels = base::Bytes();
    try {
        png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_SCALE_16 | PNG_TRANSFORM_GRAY_TO_RGB,
                     nullptr);
        const std::size_t channels = png_get_channels(png, info);
        const std::size_t width = png_get_image_width(png, info);
        pixels->resize(width * png_get_image_height(png, info) * 4, 255);
        for (std::size_t i = 0; i < pixels->size() / 4; ++i) {
            std::memcpy(&(*pixels)[i * 4], png_get_rows(png, info)[i / width] + i % width * channels,
                        channels);
        }
    } catch (const Refused&) {
        pixels.reset();
    }
    png_destroy_read_struct(&png, &info, nullptr);
    return pixels && strict && !ends_soundly(file) ? std::nullopt : pixels;
}

}  // namespace acrender::test
