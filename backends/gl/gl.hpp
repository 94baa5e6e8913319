// The OpenGL backend: 4.5 core on an EGL device.
#pragma once

#include <memory>
#include <vector>

#include "core/rhi/backend.hpp"

namespace acrender::backends::gl {

// Every device in EGL's order, those below the floor too. A missing library or driver is exit 4.
std::vector<rhi::Capabilities> list_devices();

std::unique_ptr<rhi::Backend> open(const rhi::DeviceOptions& options);

// A device stays tied to the thread that last used it until that thread ends, uses another GL device
// or calls this.
void release_thread();

}  // namespace acrender::backends::gl
