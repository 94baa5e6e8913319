// A shader stage as the build embeds it, in every form that a backend may need.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace acrender::rhi {

// Made by the CMake function acrender_add_shaders.
struct Shader {
    std::string_view name = {};
    std::span<const std::uint32_t> spirv = {};        // for the plain texture tier
    std::span<const std::uint32_t> spirv_table = {};  // for the texture table
    std::string_view glsl = {};                       // preprocessed, without its #version line
};

}  // namespace acrender::rhi
