// Real devices for driver tests. Link acrender::backends.
#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include "backends/registry.hpp"

namespace acrender::test {

// A backend with one of its texture tiers.
struct Driver {
    std::string_view name = {};
    std::string_view backend = {};
    bool plain_textures = false;
};

// Validation is on, unless ACRENDER_TEST_VALIDATE=0 says that the machine has no validation layer.
inline bool validation_wanted() {
    const char* setting = std::getenv("ACRENDER_TEST_VALIDATE");
    return setting == nullptr || std::string_view(setting) != "0";
}

// Fits rhi::DeviceFactory.
inline std::unique_ptr<rhi::Device> open_validated(std::string_view backend,
                                                   rhi::DeviceOptions options = {}) {
    options.validate = validation_wanted();
    return backends::open_device(backend, options);
}

inline std::unique_ptr<rhi::Device> open_driver(const Driver& driver, rhi::DeviceOptions options = {}) {
    options.plain_textures = driver.plain_textures;
    return open_validated(driver.backend, options);
}

// GL, Vulkan's plain tier and, where the device has it, Vulkan's texture table.
// ACRENDER_TEST_BACKEND=gl or vk leaves out the other backend.
inline const std::vector<Driver>& drivers() {
    static const std::vector<Driver> all = [] {
        const char* only = std::getenv("ACRENDER_TEST_BACKEND");
        const std::string_view chosen = only == nullptr ? "" : backends::canonical_name(only);
        std::vector<Driver> found;
        if (chosen != "vk") found.push_back({"gl", "gl"});
        if (chosen == "gl") return found;
        found.push_back({"vk plain", "vk", true});
        if (backends::open_device("vk", {})->capabilities().texture_table)
            found.push_back({"vk table", "vk"});
        return found;
    }();
    return all;
}

}  // namespace acrender::test
