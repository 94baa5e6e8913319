// Images, their views, and the barriers that follow from how each part was last used.
#pragma once

#include "backends/vulkan/memory.hpp"
#include "core/rhi/descriptions.hpp"

namespace acrender::backends::vulkan {

VkFormat format_of(const PhysicalDevice& device, rhi::Format format);

// Each use stands for a layout, its pipeline stages and its access.
enum class Use : std::uint8_t {
    none,
    sampled,
    color,
    depth,
    copy_source,
    copy_destination,
    awaiting_copy,  // in the layout of copy_destination, and not written since the last barrier
};

struct ImageRange {
    std::uint32_t level = 0;
    std::uint32_t levels = 1;
    std::uint32_t layer = 0;
    std::uint32_t layers = 1;
    bool operator==(const ImageRange&) const = default;
};

inline ImageRange range_of(rhi::Subresource part, std::uint32_t layers = 1) {
    return {part.level, 1, part.layer, layers};
}

class Image {
public:
    struct View {
        ImageRange range;
        bool sampled;
        Owned<VkImageView> handle;
    };

    Image(Context& context, Allocator& allocator, const rhi::TextureDescription& given, bool is_target);

    ImageRange whole() const { return {0, description.levels, 0, description.layers}; }
    VkExtent3D extent(std::uint32_t level) const;
    Use& use(std::uint32_t level, std::uint32_t layer) { return uses_[level * description.layers + layer]; }

    // Views are made on first use and kept.
    VkImageView attachment_view(ImageRange range) { return view(range, false); }
    VkImageView sampled_view(std::uint32_t level, std::uint32_t levels) {
        return view({level, levels, 0, description.layers}, true);
    }
    const std::vector<View>& views() const { return views_; }

    VkImage handle() const { return handle_; }

    rhi::TextureDescription description;  // without its name
    bool target;
    VkImageAspectFlags aspects;
    bool filterable;         // takes linear samplers, which is optional for r32f and depth
    bool unsettled = false;  // no target, and not ready for shaders

private:
    VkImageView view(ImageRange range, bool sampled);

    Context& context_;
    Allocation memory_;
    Owned<VkImage> handle_;
    std::vector<View> views_;
    std::vector<Use> uses_;
};

struct Access {
    VkPipelineStageFlags2 stages = 0;
    VkAccessFlags2 access = 0;
};

// Collects barriers, and issues them in one call.
class Barriers {
public:
    // Call number `left_out` is not made; 0 is none.
    Barriers(Context& context, std::uint64_t left_out) : context_(context), left_out_(left_out) {}

    // Orders `use` after the range's last uses. Without `keep`, its contents are not needed.
    void add(Image& image, ImageRange range, Use use, bool keep = true);
    void add(Access before, Access after);
    void flush(VkCommandBuffer commands);

private:
    void add_uniform(const Image& image, ImageRange range, Use before, Use after, bool keep);

    Context& context_;
    std::uint64_t left_out_;
    std::vector<VkImageMemoryBarrier2> images_;
    VkMemoryBarrier2 memory_ = {};
};

}  // namespace acrender::backends::vulkan
