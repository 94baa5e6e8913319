#include "thing.glsl"
#include "sampling.glsl"

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 surface_uv;
layout(location = 0) out vec4 color;

const vec3 sun = normalize(vec3(0.5, 0.8, 0.45));

vec3 sky(vec3 direction) {
    return mix(vec3(0.12, 0.09, 0.06), vec3(0.45, 0.6, 0.9), smoothstep(-0.3, 0.3, direction.y));
}

void main() {
    Footprint footprint = footprint_of(surface_uv);
    vec4 texel;
    SAMPLE(texel, TEXTURE_A(push.texture_a), vec3(surface_uv, 0.0), footprint, 4U)

    vec3 normal = normalize(world_normal);
    vec3 matte = texel.rgb * thing.color_gloss.rgb * (0.4 * sky(normal) + 0.8 * max(dot(normal, sun), 0.0));
    vec3 mirrored = reflect(normalize(world_position - thing.eye.xyz), normal);
    vec3 shine = sky(mirrored) + 2.0 * pow(max(dot(mirrored, sun), 0.0), 60.0);
    color = vec4(mix(matte, shine, thing.color_gloss.a), 1.0);
}
