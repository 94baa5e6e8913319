#include "core/scene/chunks.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/parallel.hpp"
#include "core/scene/limits.hpp"

namespace acrender::scene {

namespace {

// The line break shows when a tool has treated the file as text.
constexpr std::string_view magic = "ACRSCN\r\n";
constexpr int compression_level = 3;
constexpr std::size_t most_pending_bytes = std::size_t{64} << 20;
constexpr std::size_t most_chunks = std::size_t{4} << 20;

struct Header {
    std::array<char, 8> magic = {};
    std::uint32_t version = format_version;
    std::uint32_t finished = 0;
    std::uint64_t size = 0;      // of the header and the published segments
    std::uint64_t checksum = 0;  // of the fields above
};

struct Footer {
    std::uint64_t chunk_count = 0;
    std::uint64_t checksum = 0;  // of the directory, seeded with its offset so that segments cannot move
};

template <class T>
base::ByteView bytes_of_value(const T& value) {
    return base::bytes_of(std::span(&value, 1));
}

std::uint64_t checksum_of(const Header& header) {
    return base::hash(bytes_of_value(header).first(offsetof(Header, checksum)));
}

// Nothing if that would not be smaller.
base::Bytes compressed(base::ByteView bytes) {
    base::Bytes packed(ZSTD_compressBound(bytes.size()));
    const std::size_t size =
        ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), compression_level);
    if (ZSTD_isError(size) != 0) base::fail_run("zstd failed: {}.", ZSTD_getErrorName(size));
    packed.resize(size < bytes.size() ? size : 0);
    return packed;
}

}  // namespace

bool has_scene_magic(const base::Path& path) {
    return base::text_of(base::MappedFile(path).bytes()).starts_with(magic);
}

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

ChunkWriter::ChunkWriter(base::Path path)
    : path_(std::move(path)),
      unpublished_(std::make_unique<base::AtomicFile>(path_)),
      file_(fcntl(unpublished_->descriptor(), F_DUPFD_CLOEXEC, 0)),
      end_(sizeof(Header)) {}

std::uint32_t ChunkWriter::add(SharedBytes chunk, bool compress) {
    const std::uint64_t hash = base::hash(chunk.bytes);
    const auto found = known_.try_emplace({hash, chunk.bytes.size()}, chunk_count_);
    if (found.second) queue({std::move(chunk), hash, compress});
    return found.first->second;
}

void ChunkWriter::queue(Pending pending) {
    if (++chunk_count_ > most_chunks)
        base::fail_input("{}: would hold more than {} chunks. Split the scene.", path_, most_chunks);
    pending_bytes_ += pending.chunk.bytes.size();
    pending_.push_back(std::move(pending));
    if (pending_bytes_ > most_pending_bytes) flush();
}

void ChunkWriter::flush() {
    std::vector<base::Bytes> packed(pending_.size());
    const auto pack = [&](std::size_t i) {
        if (pending_[i].compress) packed[i] = compressed(pending_[i].chunk.bytes);
    };
    const auto work =
        std::count_if(pending_.begin(), pending_.end(), [](const Pending& each) { return each.compress; });
    base::parallel_for(pending_.size(), pack, work > 1 ? base::core_count() : 1);
    for (std::size_t i = 0; i < pending_.size(); ++i) {
        const base::ByteView plain = pending_[i].chunk.bytes;
        const base::ByteView stored = packed[i].empty() ? plain : packed[i];
        directory_.push_back({static_cast<std::uint32_t>(stored.size()),
                              static_cast<std::uint32_t>(plain.size()),
                              packed[i].empty() ? pending_[i].hash : base::hash(stored)});
        append(stored);
    }
    pending_.clear();
    pending_bytes_ = 0;
}

void ChunkWriter::end_segment(SharedBytes index, bool compress) {
    const std::uint64_t hash = base::hash(index.bytes);
    queue({std::move(index), hash, compress});
    flush();
    const Footer footer{directory_.size(), base::hash(base::bytes_of(directory_), end_)};
    append(base::bytes_of(directory_));
    append(bytes_of_value(footer));
    directory_.clear();
}

void ChunkWriter::publish(bool finished) {
    Header header{.finished = finished ? 1U : 0U, .size = end_};
    std::copy(magic.begin(), magic.end(), header.magic.begin());
    header.checksum = checksum_of(header);
    // One write within a page, which a kill cannot split.
    write_at(0, bytes_of_value(header));
    if (unpublished_) unpublished_->commit();
    unpublished_.reset();
}

void ChunkWriter::write_at(std::uint64_t offset, base::ByteView bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t written =
            pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
        if (written < 0 && errno != EINTR)
            base::fail_run("{}: cannot be written: {}.", path_, std::strerror(errno));
        if (written > 0) done += static_cast<std::size_t>(written);
    }
}

void ChunkWriter::append(base::ByteView bytes) {
    write_at(end_, bytes);
    end_ += bytes.size();
}

// Reads rather than maps: pages of a map would count as the process's memory for the rest of the run.
ChunkReader::ChunkReader(base::Path path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (!has_scene_magic(path_))
        base::fail_input("{}: is not a scene file. Make one with `acrender bake`.", path_);
    read_header();
    read_directories();
}

void ChunkReader::fail(std::string_view cause) const {
    base::fail_input("{}: is damaged: {}. Bake, record or copy it again.", path_, cause);
}

void ChunkReader::read_at(std::uint64_t offset, void* target, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
        const ssize_t got = pread(file_.get(), static_cast<char*>(target) + done, size - done,
                                  static_cast<off_t>(offset + done));
        if (got == 0) fail("it is cut short");
        if (got < 0 && errno != EINTR)
            base::fail_input("{}: cannot be read: {}.", path_, std::strerror(errno));
        if (got > 0) done += static_cast<std::size_t>(got);
    }
}

void ChunkReader::read_header() {
    Header header;
    read_at(0, &header, sizeof(header));
    if (header.checksum != checksum_of(header) || header.version == 0) fail("its header is wrong");
    if (header.version > format_version) {
        base::fail_input(
            "{}: has format version {}, which is newer than this acrender's {}. Update acrender, or "
            "bake the source again.",
            path_, header.version, format_version);
    }
    version_ = header.version;
    finished_ = header.finished != 0;
    size_ = header.size;
    // A killed recorder may have left part of a segment after the published ones.
    const auto actual = static_cast<std::uint64_t>(lseek(file_.get(), 0, SEEK_END));
    if (actual < size_) fail(base::format("it is cut short at {} of {} bytes", actual, size_));
    if (actual > size_ && finished_) fail(base::format("{} bytes follow its end", actual - size_));
}

void ChunkReader::read_directories() {
    std::uint64_t end = size_;
    // Moves `end` back over part of a segment.
    const auto step_back = [&](std::uint64_t bytes) {
        if (end < sizeof(Header) || end - sizeof(Header) < bytes) fail("a directory is wrong");
        return end -= bytes;
    };
    std::vector<std::size_t> chunks_after_index;
    do {
        Footer footer;
        read_at(step_back(sizeof(footer)), &footer, sizeof(footer));
        if (footer.chunk_count == 0 || footer.chunk_count > most_chunks - chunks_.size())
            fail("a directory is wrong");
        step_back(footer.chunk_count * sizeof(ChunkEntry));
        std::vector<ChunkEntry> directory(footer.chunk_count);
        read_at(end, directory.data(), directory.size() * sizeof(ChunkEntry));
        if (footer.checksum != base::hash(base::bytes_of(directory), end)) fail("a directory is wrong");
        chunks_after_index.push_back(chunks_.size());
        for (auto entry = directory.rbegin(); entry != directory.rend(); ++entry) {
            if (entry->stored_size > entry->size || entry->size > max_blob_bytes)
                fail("a chunk is too large");
            chunks_.push_back({step_back(entry->stored_size), *entry});
        }
    } while (end > sizeof(Header));
    std::reverse(chunks_.begin(), chunks_.end());
    for (auto after = chunks_after_index.rbegin(); after != chunks_after_index.rend(); ++after)
        indexes_.push_back(static_cast<std::uint32_t>(chunks_.size() - 1 - *after));
}

base::Bytes ChunkReader::read_stored(const Chunk& chunk) const {
    base::Bytes stored(chunk.entry.stored_size);
    read_at(chunk.offset, stored.data(), stored.size());
    if (base::hash(stored) != chunk.entry.checksum)
        fail(base::format("the {} bytes at {} fail their checksum", stored.size(), chunk.offset));
    return stored;
}

base::Bytes ChunkReader::read(std::uint32_t number, std::size_t most_bytes) const {
    if (number >= chunks_.size()) fail("it refers to a chunk that it does not have");
    const ChunkEntry& entry = chunks_[number].entry;
    if (entry.size > most_bytes) fail("a chunk is too large");
    base::Bytes stored = read_stored(chunks_[number]);
    if (entry.stored_size == entry.size) return stored;
    if (ZSTD_getFrameContentSize(stored.data(), stored.size()) != entry.size)
        fail("a chunk has the wrong size");
    base::Bytes bytes(entry.size);
    // Making a context takes longer than decompressing a small chunk.
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                    ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), stored.data(), stored.size()) !=
        bytes.size())
        fail("a chunk cannot be decompressed");
    return bytes;
}

void ChunkReader::verify() const {
    base::parallel_for(chunks_.size(), [&](std::size_t i) { read_stored(chunks_[i]); });
}

}  // namespace acrender::scene
