#include "backends/vulkan/vulkan.hpp"

#include "core/base/error.hpp"

namespace acrender::backends::vulkan {

std::vector<rhi::Capabilities> list_devices() { base::fail_unsupported("this build has no Vulkan backend"); }

std::unique_ptr<rhi::Backend> open(const rhi::DeviceOptions& /*options*/) {
    base::fail_unsupported("this build has no Vulkan backend");
}

}  // namespace acrender::backends::vulkan
