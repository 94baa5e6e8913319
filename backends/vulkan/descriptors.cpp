#include "backends/vulkan/descriptors.hpp"

#include <algorithm>

#include "core/base/hash.hpp"

namespace acrender::backends::vulkan {
namespace {

constexpr std::uint32_t sets_per_pool = 32;
constexpr std::size_t many_sets = 1024;
constexpr std::uint64_t recent_frames = 64;

VkDescriptorSet allocate_set(Context& context, VkDescriptorPool pool, VkDescriptorSetLayout layout) {
    const VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = pool,
                                              .descriptorSetCount = 1,
                                              .pSetLayouts = &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    context.check(context.vk.AllocateDescriptorSets(context.device, &info, &set),
                  "allocate a descriptor set");
    return set;
}

Owned<VkDescriptorPool> create_pool(Context& context, VkDescriptorPoolSize size, std::uint32_t sets,
                                    VkDescriptorPoolCreateFlags flags) {
    return context.create(context.vk.CreateDescriptorPool, context.vk.DestroyDescriptorPool,
                          {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                           .flags = flags,
                           .maxSets = sets,
                           .poolSizeCount = 1,
                           .pPoolSizes = &size},
                          "create a descriptor pool");
}

VkDescriptorImageInfo image_info(Descriptor descriptor) {
    return {reinterpret_cast<VkSampler>(descriptor.detail), reinterpret_cast<VkImageView>(descriptor.object),
            VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
}

}  // namespace

std::size_t SetCache::Hash::operator()(const SetContents& contents) const {
    return base::hash(base::bytes_of(contents));
}

SetCache::SetCache(Context& context, VkDescriptorType type, std::uint32_t bindings, VkShaderStageFlags stages)
    : context_(context), type_(type), bindings_(bindings) {
    std::array<VkDescriptorSetLayoutBinding, rhi::pass_input_count> list = {};
    for (std::uint32_t i = 0; i < bindings; ++i) list[i] = {i, type, 1, stages};
    layout_ = context.create(context.vk.CreateDescriptorSetLayout, context.vk.DestroyDescriptorSetLayout,
                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                              .bindingCount = bindings,
                              .pBindings = list.data()},
                             "create a descriptor set layout");
}

VkDescriptorSet SetCache::get(const SetContents& contents, std::uint64_t frame) {
    auto found = sets_.find(contents);
    if (found == sets_.end()) {
        if (free_.empty()) add_pool();
        write(free_.back(), contents);
        found = sets_.emplace(contents, Entry{free_.back(), frame}).first;
        free_.pop_back();
    }
    found->second.last_frame = frame;
    return found->second.set;
}

void SetCache::add_pool() {
    pools_.push_back(create_pool(context_, {type_, bindings_ * sets_per_pool}, sets_per_pool, 0));
    for (std::uint32_t i = 0; i < sets_per_pool; ++i)
        free_.push_back(allocate_set(context_, pools_.back(), layout_));
}

void SetCache::write(VkDescriptorSet set, const SetContents& contents) {
    std::array<VkDescriptorImageInfo, rhi::pass_input_count> images = {};
    std::array<VkDescriptorBufferInfo, rhi::pass_input_count> buffers = {};
    std::array<VkWriteDescriptorSet, rhi::pass_input_count> writes = {};
    for (std::uint32_t i = 0; i < bindings_; ++i) {
        writes[i] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                     .dstSet = set,
                     .dstBinding = i,
                     .descriptorCount = 1,
                     .descriptorType = type_};
        if (holds_images()) {
            images[i] = image_info(contents[i]);
            writes[i].pImageInfo = &images[i];
        } else {
            buffers[i] = {reinterpret_cast<VkBuffer>(contents[i].object), 0, contents[i].detail};
            writes[i].pBufferInfo = &buffers[i];
        }
    }
    context_.vk.UpdateDescriptorSets(context_.device, bindings_, writes.data(), 0, nullptr);
    context_.counters.descriptor_writes += bindings_;
}

template <class Test>
void SetCache::recycle_if(const Test& test) {
    std::erase_if(sets_, [&](const auto& item) {
        if (!test(item.first, item.second)) return false;
        free_.push_back(item.second.set);
        return true;
    });
}

// An object dies only after every frame that used it, so the GPU is done with these sets too.
void SetCache::drop(const std::vector<std::uint64_t>& objects) {
    recycle_if([&](const SetContents& contents, const Entry&) {
        return std::any_of(contents.begin(), contents.begin() + bindings_, [&](const Descriptor& descriptor) {
            return std::ranges::binary_search(objects, descriptor.object) ||
                   (holds_images() && std::ranges::binary_search(objects, descriptor.detail));
        });
    });
}

void SetCache::trim(std::uint64_t frame) {
    if (sets_.size() < many_sets || frame % recent_frames != 0) return;
    recycle_if(
        [&](const SetContents&, const Entry& entry) { return entry.last_frame + recent_frames < frame; });
}

Descriptors::Descriptors(Context& context)
    : context_(context),
      caches_{
          SetCache(context, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, rhi::storage_binding_count,
                   both_stages),
          SetCache(context, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, rhi::uniform_binding_count,
                   both_stages),
          SetCache(context, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2, VK_SHADER_STAGE_FRAGMENT_BIT),
          SetCache(context, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, rhi::pass_input_count, both_stages)} {
    std::array<VkDescriptorSetLayout, 4> layouts = {};
    std::ranges::transform(caches_, layouts.begin(), &SetCache::layout);
    bool& with_table = context.physical.capabilities.texture_table;
    with_table = with_table && create_table();
    if (with_table) layouts[texture_set] = table_layout_;
    const VkPushConstantRange push = {both_stages, 0, sizeof(rhi::PushConstants)};
    layout_ = context.create(context.vk.CreatePipelineLayout, context.vk.DestroyPipelineLayout,
                             {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                              .setLayoutCount = layouts.size(),
                              .pSetLayouts = layouts.data(),
                              .pushConstantRangeCount = 1,
                              .pPushConstantRanges = &push},
                             "create the pipeline layout");
}

bool Descriptors::create_table() {
    constexpr VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    const VkDescriptorSetLayoutBinding binding = {0, type, rhi::texture_table_size,
                                                  VK_SHADER_STAGE_FRAGMENT_BIT};
    const VkDescriptorBindingFlags flags = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                                           VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                                           VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT;
    const VkDescriptorSetLayoutBindingFlagsCreateInfo binding_flags = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
        .bindingCount = 1,
        .pBindingFlags = &flags};
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .pNext = &binding_flags,
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
        .bindingCount = 1,
        .pBindings = &binding};
    // The limits promise only 1,024 descriptors in one set. For more, an open device must be asked.
    VkDescriptorSetLayoutSupport support = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT};
    context_.vk.GetDescriptorSetLayoutSupport(context_.device, &info, &support);
    if (support.supported == VK_FALSE) return false;
    table_layout_ =
        context_.create(context_.vk.CreateDescriptorSetLayout, context_.vk.DestroyDescriptorSetLayout, info,
                        "create the texture table's layout");
    table_pool_ = create_pool(context_, {type, rhi::texture_table_size}, 1,
                              VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT);
    table_ = allocate_set(context_, table_pool_, table_layout_);
    return true;
}

void Descriptors::write_slot(std::uint32_t slot, Descriptor descriptor) {
    const VkDescriptorImageInfo image = image_info(descriptor);
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = table_,
                                        .dstArrayElement = slot,
                                        .descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                        .pImageInfo = &image};
    context_.vk.UpdateDescriptorSets(context_.device, 1, &write, 0, nullptr);
    ++context_.counters.descriptor_writes;
}

// One sweep for all the objects that died together.
void Descriptors::drop_dead() {
    if (dead_.empty()) return;
    std::ranges::sort(dead_);
    for (SetCache& cache : caches_) cache.drop(dead_);
    dead_.clear();
}

void Descriptors::begin_frame(std::uint64_t serial) {
    frame_ = serial;
    drop_dead();
    for (SetCache& cache : caches_) cache.trim(serial);
}

VkDescriptorSet Descriptors::get(SetNumber set, const SetContents& contents) {
    drop_dead();
    return caches_[set].get(contents, frame_);
}

}  // namespace acrender::backends::vulkan
