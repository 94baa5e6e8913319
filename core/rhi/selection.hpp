// Picks one of a backend's devices, by the same rule for every backend.
#pragma once

#include <span>

#include "core/rhi/capabilities.hpp"

namespace acrender::rhi {

// The position in `devices` of the one that `wanted` names: by that position, by its UUID (with or without
// dashes), or by part of its name in either case. Among several, or all when `wanted` is empty, the best
// that meets the floor: discrete, integrated, virtual, CPU, then the most memory. No match, or a match
// below the floor, is exit 4. `api` is for messages, such as "Vulkan".
std::size_t select_device(std::span<const Capabilities> devices, std::string_view wanted,
                          std::string_view api);

// Capabilities::uuid from a driver's bytes.
std::string uuid_text(std::span<const std::uint8_t, 16> bytes);

}  // namespace acrender::rhi
