// The effects that act on a surface as it is drawn.
#include "shadows.glsl"

PASS_INPUT(1) samplerCube surroundings;
PASS_INPUT(2) sampler2DArray solid_depth;
PASS_INPUT(3) sampler2DArray solid_color;

void reflect_surroundings(inout Surface surface) {
    if (!HAS_FEATURE(shader_reflections)) return;
    vec3 ray = reflect(normalize(ray_to(surface.position)), surface.normal);
    // Duller surfaces see a blurrier level. Cube maps are left-handed, hence the flip.
    vec3 seen = textureLod(surroundings, ray * vec3(1.0, 1.0, -1.0), 0.5 + 3.0 * (1.0 - surface.reflectivity)).rgb;
    surface.emission += seen * mix(vec3(1.0), surface.albedo, 0.5) * surface.reflectivity;
    surface.albedo *= 1.0 - surface.reflectivity;
}

void soften(inout Surface surface) {
    if (!HAS_FEATURE(shader_soft)) return;
    vec3 behind = position_at(gl_FragCoord.xy, texelFetch(solid_depth, ivec3(gl_FragCoord.xy, 0), 0).x);
    float gap = dot(behind - surface.position, view.forward.xyz);
    surface.alpha *= mix(1.0, clamp(gap * view.fog.w, 0.0, 1.0), surface.softness);
}

// Puts a wavering copy of the solid scene behind a distorting surface.
vec4 with_heat(vec4 premultiplied, Surface surface) {
    if (!HAS_FEATURE(shader_heat) || surface.distortion == 0.0) return premultiplied;
    vec2 phase = abs(fract(gl_FragCoord.yx * view.frame.w * vec2(23.0, 17.0) + fract(view.fog.z)) * 2.0 - 1.0);
    float strength = min(surface.alpha * 8.0, 1.0);
    vec2 shift = (smoothstep(0.0, 1.0, phase) * 2.0 - 1.0) * surface.distortion * strength;
    vec4 behind = textureLod(solid_color, vec3((gl_FragCoord.xy + shift) * view.frame.zw, 0.0), 0.0);
    return premultiplied + behind * (strength * (1.0 - premultiplied.a));
}
