// Compiles and links a pipeline's shaders. The context must be current.
#pragma once

#include "backends/gl/functions.hpp"
#include "core/rhi/descriptions.hpp"

namespace acrender::backends::gl {

// Shaders that the driver refuses are exit 3, with its log.
GLuint make_program(const rhi::PipelineDescription& description);

}  // namespace acrender::backends::gl
