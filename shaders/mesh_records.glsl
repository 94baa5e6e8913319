// The instances and materials of a mesh draw. They mirror gpu_records.hpp.
#include "view.glsl"

struct Instance {
    vec4 rows[3];
    uvec4 lights;
    uvec2 tint;  // four halves
    uint id_and_highlight;
    uint zone_and_material;
};

struct Material {
    vec4 color;
    uvec2 emissive_and_cutoff;
    uvec2 textures;
    vec2 reflectivity_and_distortion;
};

STORAGE(storage_instances) Instances { Instance instances[]; };
STORAGE(storage_zones) Sightings { uvec2 sightings[]; };  // a record and a zone
STORAGE(storage_materials) Materials { Material materials[]; };

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in uint packed_normal;
layout(location = 2) in uint packed_color;
layout(location = 3) in vec4 vertex_uvs;

vec3 vertex_normal() { return vec3((ivec3(packed_normal) << ivec3(22, 12, 2)) >> 22); }

vec4 vertex_color() {
    vec4 stored = unpackUnorm4x8(packed_color);
    return vec4(stored.rgb * stored.rgb, stored.a);
}

// Its columns are the rows of the instance's transform.
vec3 placed(mat3x4 rows) {
    mat4x3 model = transpose(rows);
    precise vec3 position = model[0] * vertex_position.x + model[1] * vertex_position.y + model[2] * vertex_position.z +
                            (model[3] - view.eye.xyz);
    return position;
}
