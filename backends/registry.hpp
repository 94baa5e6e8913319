// Opens and lists devices by the name of their backend. Link acrender::backends.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/rhi/device.hpp"

namespace acrender::backends {

// The canonical names, the default one first.
inline constexpr std::array<std::string_view, 2> names = {"vk", "gl"};

// The entry of `names` for "vk", "vulkan", "gl" or "opengl", in any case. Anything else is exit 2.
std::string_view canonical_name(std::string_view backend);

// Fits rhi::DeviceFactory. A missing driver, a missing device or one below the floor is exit 4, and so
// is a backend that ACRENDER_FORCE_UNSUPPORTED names.
std::unique_ptr<rhi::Device> open_device(std::string_view backend, const rhi::DeviceOptions& options);

// Why the backend's latest open_device() was exit 4, if it was.
std::optional<std::string> last_refusal(std::string_view backend);

// In the order of DeviceOptions::device's indices, with those below the floor. A missing driver is exit 4.
std::vector<rhi::Capabilities> list_devices(std::string_view backend);

}  // namespace acrender::backends
