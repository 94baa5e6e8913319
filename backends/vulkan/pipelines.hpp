// Builds pipelines, through a cache on disk.
#pragma once

#include "backends/vulkan/context.hpp"
#include "core/base/files.hpp"
#include "core/rhi/descriptions.hpp"

namespace acrender::backends::vulkan {

// The driver's cache, kept in $XDG_CACHE_HOME/acrender. It only saves time, so a file that is damaged or
// from another driver is replaced, and one that cannot be read or written is no error.
class PipelineCache {
public:
    explicit PipelineCache(Context& context);
    PipelineCache(const PipelineCache&) = delete;
    PipelineCache& operator=(const PipelineCache&) = delete;
    ~PipelineCache();

    VkPipelineCache handle() const { return cache_; }

private:
    void save() const;

    Context& context_;
    base::Path path_;
    std::size_t loaded_size_ = 0;
    Owned<VkPipelineCache> cache_;
};

Owned<VkPipeline> build_pipeline(Context& context, VkPipelineCache cache, VkPipelineLayout layout,
                                 const rhi::PipelineDescription& description);

}  // namespace acrender::backends::vulkan
