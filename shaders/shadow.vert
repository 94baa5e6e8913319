// Draws meshes into the layer push.render_pass of the shadow map.
#extension GL_ARB_shader_viewport_layer_array : require
#include "mesh_records.glsl"

layout(location = 0) out vec3 uv_and_alpha;
layout(location = 1) flat out uvec2 slot_and_layer;
layout(location = 2) flat out float cutoff;

void main() {
    Instance instance = instances[sightings[INSTANCE_INDEX].x];
    Material material = materials[instance.zone_and_material >> zone_bits];
    vec4 clip = transformed(push.view_projection, placed(mat3x4(instance.rows[0], instance.rows[1], instance.rows[2])));
    SET_POSITION(clip);
    gl_Layer = int(push.render_pass);
    uv_and_alpha = vec3(vertex_uvs.xy, material.color.a * vertex_color().a);
    slot_and_layer = uvec2(material.textures.x & 0x3fffU, (material.textures.x >> 14U) & 0xffU);
    cutoff = unpack_halves(material.emissive_and_cutoff).w;
}
