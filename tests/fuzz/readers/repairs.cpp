#include "tests/fuzz/readers/repairs.hpp"

#include <cstring>

#include "core/base/hash.hpp"
#include "core/image/png_file.hpp"
#include "core/scene/chunks.hpp"
#include "tests/png/png_maker.hpp"

namespace acrender::fuzz {

namespace {

void repair_adler(test::Chunks& chunks) {
    base::Bytes data;
    for (const test::Chunk& chunk : chunks) {
        if (chunk.type == "IDAT") data.insert(data.end(), chunk.data.begin(), chunk.data.end());
    }
    if (data.size() < 6) return;
    static base::Bytes rows(std::size_t{1} << 20);
    z_stream stream{};
    inflateInit2(&stream, -MAX_WBITS);
    stream.next_in = &data[2];
    stream.avail_in = data.size() - 2;
    stream.next_out = rows.data();
    stream.avail_out = rows.size();
    const bool ended = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    // An image that ends in 0xff keeps its wrong sum, which has to be noticed too.
    if (!ended || data.back() == 0xff) return;
    data.resize(2 + stream.total_in);
    test::append_word(data, adler32(1, rows.data(), stream.total_out));
    std::size_t at = 0;
    for (test::Chunk& chunk : chunks) {
        for (std::size_t i = 0; chunk.type == "IDAT" && i < chunk.data.size() && at < data.size(); ++i)
            chunk.data[i] = data[at++];
    }
}

template <class T>
T value_at(const base::Bytes& bytes, std::size_t offset) {
    T value;
    std::memcpy(&value, &bytes[offset], sizeof(T));
    return value;
}

}  // namespace

base::Bytes with_png_checksums(base::ByteView png) {
    test::Chunks chunks;
    for (std::size_t at = 8; at + 12 <= png.size(); at += 12 + chunks.back().data.size()) {
        const std::size_t size =
            std::min<std::size_t>(image::big_endian(png.subspan(at)), png.size() - at - 12);
        const base::ByteView data = png.subspan(at + 8, size);
        chunks.push_back({std::string(base::text_of(png.subspan(at + 4, 4))), {data.begin(), data.end()}});
    }
    repair_adler(chunks);
    return test::join_chunks(chunks);
}

base::Bytes with_scene_checksums(base::ByteView file) {
    constexpr std::size_t header = 32;
    constexpr std::size_t line = sizeof(scene::ChunkEntry);  // the footer's size too
    base::Bytes bytes(file.begin(), file.end());
    if (bytes.size() < header + line) return bytes;
    const auto sign = [&](std::size_t at, std::size_t start, std::size_t size, std::uint64_t seed) {
        const std::uint64_t checksum = base::hash(base::ByteView(bytes).subspan(start, size), seed);
        std::memcpy(&bytes[at], &checksum, sizeof checksum);
    };
    sign(24, 0, 24, 0);
    const std::size_t footer = bytes.size() - line;
    const auto count = value_at<std::uint64_t>(bytes, footer);
    if (count > (footer - header) / line) return bytes;
    const std::size_t directory = footer - count * line;
    for (std::size_t entry = footer - line, end = directory; entry >= directory; entry -= line) {
        const auto size = value_at<std::uint32_t>(bytes, entry);
        if (size > end - header) break;
        sign(entry + 8, end -= size, size, 0);
    }
    sign(footer + 8, directory, count * line, directory);
    return bytes;
}

void write_scene_chunks(base::ByteView chunks, const base::Path& path) {
    scene::ChunkWriter writer(path);
    for (std::size_t size = 0; (size = base::text_of(chunks).find(chunk_end)) != std::string_view::npos;
         chunks = chunks.subspan(size + chunk_end.size())) {
        writer.add({chunks.first(size)}, false);
    }
    writer.end_segment({chunks}, false);
    writer.publish(true);
}

}  // namespace acrender::fuzz
