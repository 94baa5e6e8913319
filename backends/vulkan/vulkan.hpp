// The Vulkan backend.
#pragma once

#include <memory>
#include <vector>

#include "core/rhi/backend.hpp"

namespace acrender::backends::vulkan {

// Every device in the loader's order, those below the floor too. A missing loader or driver is exit 4.
std::vector<rhi::Capabilities> list_devices();

std::unique_ptr<rhi::Backend> open(const rhi::DeviceOptions& options);

// For tests of validation: a backend that leaves out its barrier call number `barrier`, counted from 1.
std::unique_ptr<rhi::Backend> open_without_barrier(const rhi::DeviceOptions& options, std::uint64_t barrier);

}  // namespace acrender::backends::vulkan
