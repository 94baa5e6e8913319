// The records that world shaders read. Each mirrors a struct or block in shaders/.
#pragma once

#include <array>
#include <glm/mat4x4.hpp>

#include "core/scene/world.hpp"
#include "shaders/include/world_constants.h"

namespace acrender::render {

using glm::mat4;
using glm::uvec4;
using glm::vec2;
using glm::vec3;
using glm::vec4;

// Each entry is a light's index plus 1; the set ends at the first 0.
using LightSet = std::array<std::uint16_t, scene::lights_per_instance>;

struct InstanceRecord {
    std::array<vec4, 3> rows = {};
    LightSet lights = {};
    std::array<std::uint16_t, 4> tint = {};  // halves; the last is the fade
    std::uint32_t id = 0;
    std::uint16_t zone = 0;
    std::uint16_t highlight = 0;  // unorm
};
static_assert(sizeof(InstanceRecord) == 80);

struct BatchRecord {
    vec4 color = {};
    vec3 emissive = {};
    float alpha_cutoff = 0;
    float lit = 1;
    float reflectivity = 0;
    float distortion = 0;
    float softness = 0;
    std::array<std::uint32_t, 2> slots = {};
    std::array<std::uint16_t, 2> layers = {};
    std::uint32_t alpha_mode = 0;
};
static_assert(sizeof(BatchRecord) == 64);

// Planes in clip space; inside is where the dot product is positive.
using ClipPlanes = std::array<vec4, rhi::clip_distance_count>;

inline ClipPlanes no_clipping() {
    ClipPlanes planes;
    planes.fill({0, 0, 0, 1});
    return planes;
}

struct ZoneRecord {
    ClipPlanes planes = no_clipping();
    vec3 ambient = {};
    float sun = 0;
};

struct LightRecord {
    vec4 position = {};
    vec4 color = {};
    vec4 cone = {};
};

struct Cascades {
    std::array<mat4, max_cascades> projections = {};
    vec4 ends = {};
    vec4 texels = {};
};

struct ViewBlock {
    mat4 unproject = {};
    vec4 eye = {};
    vec4 right = {};
    vec4 up = {};
    vec4 forward = {};
    vec4 frame = {};
    vec4 to_sun = {};
    vec4 sunlight = {};
    vec4 fog_color = {};
    vec4 fog = {};
    Cascades cascades = {};
};

// A corner of a terrain cell. It has the size of a mesh vertex, so that both live in one arena.
struct TerrainVertex {
    vec3 position = {};
    std::array<std::int16_t, 4> normal = {};
    vec2 cell_uv = {};
    float water_depth = 0;
    std::uint32_t layers = 0;
    std::uint32_t cell = 0;  // see terrain_common.glsl
    std::uint32_t landblock = 0;
};
static_assert(sizeof(TerrainVertex) == sizeof(scene::Vertex));

struct LineRecord {
    vec3 start = {};
    vec3 end = {};
    vec4 start_color = {};
    vec4 end_color = {};
    float width = 0;
    std::uint32_t id = 0;
};

}  // namespace acrender::render
