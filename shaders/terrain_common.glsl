// What both stages of the terrain share. The block mirrors terrain_renderer.cpp.
#include "view.glsl"

UNIFORM(uniform_renderer) Terrain {
    vec4 tiling;       // xy: the eye's place in the ground texture; z: repeats a metre
    vec4 mask_tiling;  // the same for the masks; w: their layer
    vec4 water;        // its colour; w: 1 / the clear depth
    vec4 road;         // x: half its width, in cells; y: its layer; z: the water's layer, or -1
    uvec4 numbers;     // x: the zone; y: the first object ID
} terrain;

// Bits of a cell's word: 0-7 which of `layers` each corner has, 8-11 the corners on a road,
// 12-14 the number of layers, 15 water, 16-21 the cell's place in its landblock.
layout(location = 0) VARYING vec3 position;
layout(location = 1) VARYING vec3 normal;
layout(location = 2) VARYING vec3 cell_uv_and_depth;
layout(location = 3) VARYING vec3 vertex_light;
layout(location = 4) flat VARYING uvec3 layers_cell_and_id;
layout(location = 5) flat VARYING uvec4 light_set;
layout(location = 6) flat VARYING vec4 ambient;
