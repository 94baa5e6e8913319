// Writes and copies between frames, through a ring of staging chunks.
#pragma once

#include <deque>

#include "backends/vulkan/image.hpp"
#include "core/base/bytes.hpp"

namespace acrender::backends::vulkan {

// The span of a buffer that transfers have written or read since the uploader's last barrier.
struct Touched {
    std::uint64_t epoch = 0;
    VkDeviceSize begin = 0;
    VkDeviceSize end = 0;
};

struct TrackedBuffer {
    Buffer buffer;
    VkDeviceSize size = 0;  // without padding
    bool ring = false;
    Touched written;
    Touched read;
};

// A chunk is submitted as soon as it is full, so the GPU copies one while the CPU fills the next. Larger
// uploads are split, which bounds staging memory whatever their size.
class Uploader {
public:
    Uploader(Context& context, Allocator& allocator, Barriers& barriers);

    void write(TrackedBuffer& to, VkDeviceSize offset, base::ByteView bytes);
    void write(Image& to, std::uint32_t level, std::uint32_t layer, base::ByteView texels);
    void copy(TrackedBuffer& from, TrackedBuffer& to, const VkBufferCopy& region);
    // Makes a colour image opaque black, as GL reads an unbound texture, and ready for shaders.
    void clear(Image& image);

    // Whatever is submitted after this sees all of the above.
    void submit();
    void wait() { timeline_.wait_for_all(); }

private:
    struct Chunk {
        Commands commands;
        Buffer staging;
        std::uint64_t submission = 0;
    };
    struct Staged {
        VkBuffer buffer;
        VkDeviceSize offset;
        VkDeviceSize size;
    };

    VkCommandBuffer commands();
    // Stages as many whole units from the start of `bytes` as the chunk has room for, and at least one.
    Staged stage(base::ByteView bytes, VkDeviceSize unit);
    bool overlaps(const Touched& touched, VkDeviceSize offset, VkDeviceSize size) const;
    void touch(Touched& touched, VkDeviceSize offset, VkDeviceSize size) const;
    void order_transfers();

    Context& context_;
    Allocator& allocator_;
    Barriers& barriers_;
    Timeline timeline_;
    std::deque<std::unique_ptr<Chunk>> chunks_;  // the oldest first; the last one may be open
    bool open_ = false;
    VkDeviceSize used_ = 0;
    std::uint64_t epoch_ = 1;
};

}  // namespace acrender::backends::vulkan
