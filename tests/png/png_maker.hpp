// Builds PNGs from the specification and zlib, sharing no code with the product.
#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "core/base/random.hpp"
#include "core/image/image.hpp"

namespace acrender::test {

using base::Bytes;

struct Chunk {
    std::string type;
    Bytes data = {};
};
using Chunks = std::vector<Chunk>;

inline void append_word(Bytes& bytes, std::uint32_t word) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes.push_back(word >> shift);
}

inline Chunk header_chunk(std::uint32_t width, std::uint32_t height, std::uint8_t depth, std::uint8_t color) {
    Chunk chunk{"IHDR"};
    append_word(chunk.data, width);
    append_word(chunk.data, height);
    chunk.data.insert(chunk.data.end(), {depth, color, 0, 0, 0});
    return chunk;
}

inline Bytes join_chunks(const Chunks& chunks) {
    Bytes file = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    for (const Chunk& chunk : chunks) {
        append_word(file, chunk.data.size());
        const std::size_t start = file.size();
        file.insert(file.end(), chunk.type.begin(), chunk.type.end());
        file.insert(file.end(), chunk.data.begin(), chunk.data.end());
        append_word(file, crc32(0, &file[start], file.size() - start));
    }
    return file;
}

inline Chunks split_chunks(const Bytes& file) {
    Chunks chunks;
    for (auto at = file.begin() + 8; at != file.end();) {
        const int size = at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
        chunks.push_back({{at + 4, at + 8}, {at + 8, at + 8 + size}});
        at += size + 12;
    }
    return chunks;
}

inline int predict(int filter, int left, int up, int corner) {
    const int estimate = left + up - corner;
    int nearest = left;
    if (std::abs(estimate - up) < std::abs(estimate - nearest)) nearest = up;
    if (std::abs(estimate - corner) < std::abs(estimate - nearest)) nearest = corner;
    const int by_filter[] = {0, left, up, (left + up) / 2, nearest};
    return by_filter[filter];
}

// `filters` repeats down the image.
inline Bytes filter_rows(const image::Image& image, int channels, const std::vector<int>& filters = {0}) {
    Bytes rows;
    rows.reserve(image.pixels.size() + image.height);
    const std::ptrdiff_t stride = image.width * 4;
    for (std::uint32_t y = 0; y < image.height; ++y) {
        const int filter = filters[y % filters.size()];
        rows.push_back(filter);
        for (std::uint32_t x = 0; x < image.width; ++x) {
            const std::uint8_t* sample = image.pixels.data() + y * stride + x * 4;
            for (int channel = 0; channel < channels; ++channel, ++sample) {
                rows.push_back(*sample - predict(filter, x > 0 ? sample[-4] : 0, y > 0 ? sample[-stride] : 0,
                                                 x > 0 && y > 0 ? sample[-stride - 4] : 0));
            }
        }
    }
    return rows;
}

struct Compression {
    int level = 1;
    int strategy = Z_DEFAULT_STRATEGY;
    int memory = 8;
    // If set, the input is flushed in pieces of this size, each to an IDAT chunk, and the end gets its own.
    std::size_t piece = 0;
    int flush = Z_SYNC_FLUSH;
};

inline Chunks data_chunks(Bytes rows, const Compression& how = {}) {
    z_stream stream{};
    deflateInit2(&stream, how.level, Z_DEFLATED, 15, how.memory, how.strategy);
    Chunks chunks;
    const auto compress = [&](std::size_t at, std::size_t size, int flush) {
        Bytes out(size * 2 + 1024);
        stream.next_in = rows.data() + at;
        stream.avail_in = size;
        stream.next_out = out.data();
        stream.avail_out = out.size();
        deflate(&stream, flush);
        out.resize(out.size() - stream.avail_out);
        chunks.push_back({"IDAT", out});
    };
    for (std::size_t at = 0; how.piece > 0 && at < rows.size(); at += how.piece) {
        compress(at, std::min(how.piece, rows.size() - at), how.flush);
    }
    compress(0, how.piece > 0 ? 0 : rows.size(), Z_FINISH);
    deflateEnd(&stream);
    return chunks;
}

inline Chunks png_chunks(const Chunk& header, Chunks data) {
    data.insert(data.begin(), header);
    data.push_back({"IEND"});
    return data;
}

inline Chunks png_chunks(const image::Image& image, int channels = 4, const std::vector<int>& filters = {0},
                         const Compression& how = {}) {
    return png_chunks(header_chunk(image.width, image.height, 8, channels == 4 ? 6 : 2),
                      data_chunks(filter_rows(image, channels, filters), how));
}

inline void set_pixel(image::Image& image, std::uint32_t x, std::uint32_t y, image::Rgba color) {
    std::copy(color.begin(), color.end(), &image.pixels[(std::size_t{y} * image.width + x) * 4]);
}

template <class Shader>
image::Image draw(std::uint32_t width, std::uint32_t height, const Shader& color_at) {
    image::Image image{width, height, Bytes(std::size_t{width} * height * 4)};
    for (std::uint32_t y = 0; y < height; ++y) {
        for (std::uint32_t x = 0; x < width; ++x) set_pixel(image, x, y, color_at(x, y));
    }
    return image;
}

inline image::Image flat(std::uint32_t width, std::uint32_t height, image::Rgba color) {
    return draw(width, height, [color](std::uint32_t /*x*/, std::uint32_t /*y*/) { return color; });
}

// Stretches of noise, gentle slopes and repeats at all distances, so that every kind of match occurs.
inline image::Image varied_image(base::Random& random, std::uint32_t width, std::uint32_t height,
                                 bool opaque) {
    image::Image image{width, height, Bytes(std::size_t{width} * height * 4)};
    std::uint8_t* const bytes = image.pixels.data();
    for (std::size_t at = 0; at < image.pixels.size();) {
        const std::size_t end = std::min(image.pixels.size(), at + 1 + random.below(2 << random.below(11)));
        const std::size_t distance = 1 + random.below(2 << random.below(15));
        const std::uint32_t noise = random.below(2) == 0 ? 1 : 1 << random.below(9);
        for (; at < end; ++at)
            bytes[at] = at < distance ? random.next() : bytes[at - distance] + random.below(noise);
    }
    for (std::size_t at = 3; opaque && at < image.pixels.size(); at += 4) bytes[at] = 255;
    return image;
}

}  // namespace acrender::test
