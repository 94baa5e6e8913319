#ifndef CLIPPED
#define UNCLIPPED
#endif
#include "lights.glsl"
#include "clipping.glsl"
#define VARYING out
#include "terrain_common.glsl"

// 64 for each landblock that a light reaches; a draw's first instance is the first of its own.
STORAGE(storage_instances) LightSets { uvec4 light_sets[]; };

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec4 vertex_normal;
layout(location = 2) in vec3 vertex_cell_uv_and_depth;
layout(location = 3) in uint vertex_layers;
layout(location = 4) in uint vertex_cell;
layout(location = 5) in uint vertex_landblock;

void main() {
    precise vec3 relative = vertex_position - view.eye.xyz;
    position = relative;
    emit_position(transformed(push.view_projection, relative), terrain.numbers.x);
    normal = vertex_normal.xyz;
    cell_uv_and_depth = vertex_cell_uv_and_depth;
    layers_cell_and_id = uvec3(vertex_layers, vertex_cell, terrain.numbers.y + vertex_landblock);
    light_set = light_sets[uint(INSTANCE_INDEX) + (vertex_cell >> 16U)];
    vertex_light = HAS_FEATURE(shader_per_vertex) ? light_from(light_set, position, normal) : vec3(0.0);
    ambient = unpack_halves(zones[terrain.numbers.x].ambient);
}
