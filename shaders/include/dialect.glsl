// All that differs between the APIs in a shader. Include it first.
//
// Clip space has y up and depth from 0 to 1. gl_FragCoord and texture coordinates start at the top left.
#ifndef ACRENDER_DIALECT_GLSL
#define ACRENDER_DIALECT_GLSL

#extension GL_ARB_shader_draw_parameters : require
#ifdef TEXTURE_TABLE
#extension GL_EXT_nonuniform_qualifier : require
#endif

#include "rhi_constants.h"

#ifdef VULKAN
#define STORAGE(n) layout(std430, set = 0, binding = n) readonly buffer
#define UNIFORM(n) layout(std140, set = 1, binding = n) uniform
#define PASS_INPUT(n) layout(set = 3, binding = n) uniform
#define PUSH_BLOCK layout(push_constant, std430) uniform
#define BOUND_TEXTURE(n) layout(set = 2, binding = n) uniform
#define VERTEX_INDEX gl_VertexIndex
#define INSTANCE_INDEX gl_InstanceIndex
#define SET_POSITION(clip) gl_Position = (clip)
layout(constant_id = 0) const uint pipeline_features = 0U;
#else
// The GL backend defines pipeline_features when it builds a pipeline.
#define STORAGE(n) layout(std430, binding = n) readonly buffer
#define UNIFORM(n) layout(std140, binding = n) uniform
#define PASS_INPUT(n) layout(binding = 2 + n) uniform
#define PUSH_BLOCK layout(std140, binding = 4) uniform
#define BOUND_TEXTURE(n) layout(binding = n) uniform
#define VERTEX_INDEX gl_VertexID
#define INSTANCE_INDEX (gl_InstanceID + gl_BaseInstanceARB)
// With y negated, GL rasterises into the same row order as Vulkan, so both break ties alike.
#define SET_POSITION(clip) gl_Position = (clip) * vec4(1.0, -1.0, 1.0, 1.0)
#endif

// Constant within a pipeline, so the driver drops the code of features that are off.
#define HAS_FEATURE(bits) ((pipeline_features & (bits)) != 0U)

// Mirrors rhi::PushConstants.
PUSH_BLOCK Push {
    mat4 view_projection;
    uint draw_id_offset;
    uint lighting_mode;
    uint render_pass;
    uint light_debug;
    uint texture_a;
    uint texture_b;
    float scalar_a;
    float scalar_b;
} push;

// The position of this draw in its multi-draw, however the device had to split that.
#define DRAW_INDEX (uint(gl_DrawIDARB) + push.draw_id_offset)

// A draw's two textures, in fragment shaders. `slot` must be the one that the draw was given.
#ifdef TEXTURE_TABLE
layout(set = 2, binding = 0) uniform sampler2DArray texture_table[];
#define TEXTURE_A(slot) texture_table[nonuniformEXT(slot)]
#define TEXTURE_B(slot) texture_table[nonuniformEXT(slot)]
#elif defined(FRAGMENT_SHADER)
BOUND_TEXTURE(0) sampler2DArray bound_texture_a;
BOUND_TEXTURE(1) sampler2DArray bound_texture_b;
#define TEXTURE_A(slot) bound_texture_a
#define TEXTURE_B(slot) bound_texture_b
#endif

#endif
