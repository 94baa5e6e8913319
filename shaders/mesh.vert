#include "lights.glsl"
#include "mesh_records.glsl"
#include "zones.glsl"
#define VARYING out
#include "mesh_varyings.glsl"

void main() {
    Instance instance = instances[INSTANCE_INDEX];
    Batch batch = batches[DRAW_INDEX];
    uint zone = instance.zone_and_highlight & 0xffffU;
    vec4 tint = vec4(unpackHalf2x16(instance.tint.x), unpackHalf2x16(instance.tint.y));

    position = placed(mat3x4(instance.rows[0], instance.rows[1], instance.rows[2]));
    emit_position(transformed(push.view_projection, position), zone);

    // Normals go by the cofactors, which suit any scale; the determinant's sign undoes a mirror.
    vec3 x = instance.rows[0].xyz, y = instance.rows[1].xyz, z = instance.rows[2].xyz;
    vec3 turned = vertex_normal.xyz * mat3(cross(y, z), cross(z, x), cross(x, y));
    turned /= max(max(abs(turned.x), abs(turned.y)), max(abs(turned.z), 1e-30));
    normal = turned * inversesqrt(max(dot(turned, turned), 1e-12)) * (dot(x, cross(y, z)) < 0.0 ? -1.0 : 1.0);

    color = batch.color * vertex_color * vec4(tint.rgb, 1.0);
    uvs = vertex_uvs;
    vertex_light = HAS_FEATURE(shader_per_vertex) ? light_from(instance.lights, position, normal) : vec3(0.0);
    emissive = batch.emissive;
    traits = batch.traits;
    ambient = zones[zone].ambient;
    textures = batch.textures;
    light_set = instance.lights;
    id = instance.id;
    fade_and_highlight = vec2(tint.a, float(instance.zone_and_highlight >> 16U) / 65535.0);
}
