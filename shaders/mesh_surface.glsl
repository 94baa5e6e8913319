// The surface of a mesh.
#include "surface.glsl"
#define VARYING in
#include "mesh_varyings.glsl"

const vec3 highlight_color = vec3(1.0, 0.72, 0.25);

Surface find_surface() {
    Footprint footprint = footprint_of(uvs.xy);
    vec4 texel;
    SAMPLE(texel, TEXTURE_A(textures.x), vec3(uvs.xy, float(textures.z & 0xffffU)), footprint, TAPS)
    vec4 base = color * texel;

    Surface surface;
    surface.emission = emissive.rgb;
    if (HAS_FEATURE(shader_emissive_texture)) {
        footprint = footprint_of(uvs.zw);
        SAMPLE(texel, TEXTURE_B(textures.y), vec3(uvs.zw, float(textures.z >> 16U)), footprint, TAPS)
        surface.emission *= texel.rgb;
    }
    if (HAS_FEATURE(shader_alpha_test) && base.a < emissive.w) discard;

    surface.alpha = 1.0;
    surface.cover = 1.0;
    if (HAS_FEATURE(shader_blended)) {
        float alpha = textures.w == alpha_opaque ? 1.0 : textures.w == alpha_mask ? step(emissive.w, base.a) : base.a;
        surface.alpha = clamp(alpha * fade_and_highlight.x, 0.0, 1.0);
        surface.cover = textures.w == alpha_additive ? 0.0 : 1.0;
    }
    surface.position = position;
    surface.normal = normal * inversesqrt(max(dot(normal, normal), 1e-12)) * (gl_FrontFacing ? 1.0 : -1.0);
    surface.albedo = base.rgb;
    float rim = 1.0 - abs(dot(surface.normal, view.forward.xyz));
    surface.emission += highlight_color * (fade_and_highlight.y * (0.12 + 0.6 * rim * rim));
    surface.ambient = ambient;
    surface.vertex_light = vertex_light;
    surface.lights = light_set;
    surface.id = id;
    surface.lit = traits.x;
    surface.reflectivity = traits.y;
    surface.distortion = traits.z;
    surface.softness = traits.w;
    return surface;
}
