#include "backends/vulkan/memory.hpp"

#include <algorithm>
#include <optional>

#include "core/base/error.hpp"

namespace acrender::backends::vulkan {
namespace {

// A new block adds a quarter to those of its kind, so small scenes stay small and little lies unused.
constexpr VkDeviceSize smallest_block = 2 << 20;
constexpr VkDeviceSize largest_block = 128 << 20;
constexpr VkDeviceSize dedicated_from = 32 << 20;

constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags coherent = visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

// For each MemoryUse, the properties that it prefers and then those that it can do with.
constexpr std::array<std::array<VkMemoryPropertyFlags, 2>, 4> wanted_properties = {
    {{local, 0}, {local | coherent, coherent}, {coherent, coherent}, {cached, visible}}};

VkBufferUsageFlags usage_of(MemoryUse use) {
    if (use == MemoryUse::staging) return VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    if (use == MemoryUse::readback) return VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    return VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
           VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
           VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
           VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
}

std::optional<VkDeviceSize> take_first_fit(std::vector<Block::Range>& free,
                                           const VkMemoryRequirements& needs) {
    for (auto range = free.begin(); range != free.end(); ++range) {
        const VkDeviceSize start = (range->offset + needs.alignment - 1) & ~(needs.alignment - 1);
        const VkDeviceSize end = range->offset + range->size;
        if (start + needs.size > end) continue;
        const Block::Range after = {start + needs.size, end - start - needs.size};
        range->size = start - range->offset;
        range = range->size == 0 ? free.erase(range) : range + 1;
        if (after.size > 0) free.insert(range, after);
        return start;
    }
    return std::nullopt;
}

}  // namespace

Allocation& Allocation::operator=(Allocation&& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(offset_, other.offset_);
    std::swap(size_, other.size_);
    return *this;
}

Allocation::~Allocation() {
    if (block_ != nullptr) block_->allocator->release(*block_, {offset_, size_});
}

std::uint8_t* Allocation::mapping() const { return block_->mapping + offset_; }

void Allocation::invalidate() const {
    Context& context = block_->allocator->context_;
    if ((context.physical.memory.memoryTypes[block_->type].propertyFlags & coherent) == coherent) return;
    const VkMappedMemoryRange range = {
        .sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, .memory = block_->memory, .size = VK_WHOLE_SIZE};
    context.check(context.vk.InvalidateMappedMemoryRanges(context.device, 1, &range), "read mapped memory");
}

Buffer Allocator::create_buffer(std::string_view name, VkDeviceSize size, MemoryUse use) {
    const DeviceFunctions& vk = context_.vk;
    if (size > context_.physical.largest_buffer)
        context_.fail(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                      base::format("create '{}' with {} MiB", name, size >> 20));
    Buffer buffer;
    buffer.handle =
        context_.create(vk.CreateBuffer, vk.DestroyBuffer,
                        {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage_of(use)},
                        "create a buffer");
    context_.set_name(VK_OBJECT_TYPE_BUFFER, id_of(buffer.handle.get()), name);
    VkMemoryRequirements needs;
    vk.GetBufferMemoryRequirements(context_.device, buffer.handle, &needs);
    const VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .buffer = buffer.handle};
    // Drivers commit host memory at once, and readback buffers are few, so those get no more than they need.
    const bool alone =
        needs.size >= dedicated_from || (use == MemoryUse::readback && size >= smallest_block / 2);
    buffer.memory = allocate({name, needs, use, false, alone ? &dedicated : nullptr});
    context_.check(vk.BindBufferMemory(context_.device, buffer.handle, buffer.memory.block_->memory,
                                       buffer.memory.offset_),
                   "bind a buffer's memory");
    return buffer;
}

Allocation Allocator::bind(VkImage image, std::string_view name) {
    VkMemoryDedicatedRequirements advice = {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 needs = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, .pNext = &advice};
    const VkImageMemoryRequirementsInfo2 info = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                                 .image = image};
    context_.vk.GetImageMemoryRequirements2(context_.device, &info, &needs);
    const VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = image};
    const bool alone =
        needs.memoryRequirements.size >= dedicated_from || advice.prefersDedicatedAllocation != VK_FALSE;
    Allocation memory =
        allocate({name, needs.memoryRequirements, MemoryUse::device, true, alone ? &dedicated : nullptr});
    context_.check(context_.vk.BindImageMemory(context_.device, image, memory.block_->memory, memory.offset_),
                   "bind an image's memory");
    return memory;
}

Allocation Allocator::allocate(const Request& request) {
    const VkPhysicalDeviceMemoryProperties& memory = context_.physical.memory;
    const VkDeviceSize size = request.needs.size;
    const bool mapped = request.use != MemoryUse::device;
    // Vulkan lists types with fewer properties first, so the first match is the plainest. Those with
    // other properties, such as protected or AMD's coherent ones, need features that are not enabled.
    for (const VkMemoryPropertyFlags wanted : wanted_properties[static_cast<std::size_t>(request.use)]) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((request.needs.memoryTypeBits >> type & 1) == 0) continue;
            if ((memory.memoryTypes[type].propertyFlags & wanted) != wanted) continue;
            if ((memory.memoryTypes[type].propertyFlags & ~(local | coherent | cached)) != 0) continue;

            VkDeviceSize total = 0;
            for (Block& block : blocks_) {
                if (request.dedicated != nullptr || block.dedicated || block.type != type) continue;
                if (block.images != request.image || (block.mapping != nullptr) != mapped) continue;
                if (const auto offset = take_first_fit(block.free, request.needs))
                    return {block, *offset, size};
                total += block.size;
            }
            const VkDeviceSize roomy = std::clamp(std::max(total / 4, size), smallest_block, largest_block);
            Block* block = request.dedicated == nullptr ? add_block(request, type, roomy) : nullptr;
            if (block == nullptr) block = add_block(request, type, size);
            if (block != nullptr) return {*block, *take_first_fit(block->free, request.needs), size};
        }
    }
    context_.fail(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                  base::format("allocate {} MiB for '{}', with {} MiB in use,", (size + (1 << 20) - 1) >> 20,
                               request.name, context_.counters.memory_bytes >> 20));
}

// Null when this type has no room.
Block* Allocator::add_block(const Request& request, std::uint32_t type, VkDeviceSize size) {
    const VkPhysicalDeviceMemoryProperties& types = context_.physical.memory;
    if (size > types.memoryHeaps[types.memoryTypes[type].heapIndex].size) return nullptr;
    const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .pNext = request.dedicated,
                                       .allocationSize = size,
                                       .memoryTypeIndex = type};
    VkDeviceMemory handle = VK_NULL_HANDLE;
    const VkResult result = context_.vk.AllocateMemory(context_.device, &info, nullptr, &handle);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) return nullptr;
    context_.check(result, "allocate memory");
    Owned<VkDeviceMemory> memory(context_, handle, context_.vk.FreeMemory);

    void* mapping = nullptr;
    if (request.use != MemoryUse::device &&
        context_.vk.MapMemory(context_.device, memory, 0, VK_WHOLE_SIZE, 0, &mapping) != VK_SUCCESS) {
        return nullptr;
    }
    blocks_.push_back({.allocator = this,
                       .memory = std::move(memory),
                       .size = size,
                       .type = type,
                       .images = request.image,
                       .dedicated = request.dedicated != nullptr,
                       .mapping = static_cast<std::uint8_t*>(mapping),
                       .free = {{0, size}}});
    context_.counters.memory_bytes += size;
    return &blocks_.back();
}

void Allocator::release(Block& block, Block::Range range) {
    auto next = std::ranges::lower_bound(block.free, range.offset, {}, &Block::Range::offset);
    if (next != block.free.end() && range.offset + range.size == next->offset) {
        range.size += next->size;
        next = block.free.erase(next);
    }
    if (next != block.free.begin() && next[-1].offset + next[-1].size == range.offset) {
        next[-1].size += range.size;
    } else {
        block.free.insert(next, range);
    }
    if (block.free.front().size < block.size) return;
    context_.counters.memory_bytes -= block.size;
    blocks_.remove_if([&](const Block& candidate) { return &candidate == &block; });
}

}  // namespace acrender::backends::vulkan
