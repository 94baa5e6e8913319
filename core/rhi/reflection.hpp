// Finds out how a pipeline's shaders declare their pass inputs.
#pragma once

#include "core/rhi/descriptions.hpp"

namespace acrender::rhi {

enum class InputType : std::uint8_t { undeclared, array, multisampled, cube };
using InputTypes = std::array<InputType, pass_input_count>;

InputTypes input_types(const PipelineDescription& pipeline);

// How shaders see a texture.
constexpr InputType input_type(const TextureDescription& texture) {
    if (texture.cube) return InputType::cube;
    return texture.samples > 1 ? InputType::multisampled : InputType::array;
}

}  // namespace acrender::rhi
