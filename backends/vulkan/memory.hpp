// Device memory: first fit within a few large blocks, and buffers on top of it.
#pragma once

#include <list>

#include "backends/vulkan/context.hpp"
#include "core/base/range_allocator.hpp"

namespace acrender::backends::vulkan {

enum class MemoryUse : std::uint8_t { device, ring, staging, readback };

class Allocator;
struct Block;

// Owns a range of a block.
class Allocation {
public:
    Allocation() = default;
    Allocation(Block& block, VkDeviceSize offset, VkDeviceSize size);
    Allocation(Allocation&& other) noexcept { *this = std::move(other); }
    Allocation& operator=(Allocation&& other) noexcept;
    ~Allocation();

    std::uint8_t* mapping() const;
    // Makes the GPU's finished writes visible through the mapping.
    void invalidate() const;
    // Must follow the CPU's writes to readback memory, which would otherwise be lost or land late.
    void flush() const;

private:
    friend Allocator;
    void synchronize(PFN_vkFlushMappedMemoryRanges call) const;

    Block* block_ = nullptr;
    VkDeviceSize offset_ = 0;
    VkDeviceSize size_ = 0;
};

struct Block {
    Allocator* allocator = nullptr;
    Owned<VkDeviceMemory> memory;
    VkDeviceSize size = 0;
    std::uint32_t type = 0;
    bool images = false;  // images and buffers never share a block, so their granularity does not matter
    bool dedicated = false;
    std::uint8_t* mapping = nullptr;
    base::RangeAllocator free;
    VkDeviceSize used = 0;
};

struct Buffer {
    Allocation memory;
    Owned<VkBuffer> handle;
};

class Allocator {
public:
    explicit Allocator(Context& context) : context_(context) {}

    Buffer create_buffer(std::string_view name, VkDeviceSize size, MemoryUse use);
    // Allocates an image's memory and binds it.
    Allocation bind(VkImage image, std::string_view name);

private:
    friend Allocation;
    struct Request {
        std::string_view name;
        VkMemoryRequirements needs;
        MemoryUse use;
        bool image;
        const VkMemoryDedicatedAllocateInfo* dedicated;  // null for a range of a shared block
    };

    Allocation allocate(const Request& request);
    Block* add_block(const Request& request, std::uint32_t type, VkDeviceSize size);
    void release(Block& block, VkDeviceSize offset, VkDeviceSize size);

    Context& context_;
    std::list<Block> blocks_;
};

}  // namespace acrender::backends::vulkan
