// Adds the sun, or with shader_local_lights one light, to what the G-buffer holds.
#include "lights.glsl"
#include "shadows.glsl"

PASS_INPUT(1) sampler2DArray albedos;
PASS_INPUT(2) sampler2DArray depths;
PASS_INPUT(3) sampler2DArray normals;

layout(location = 0) flat in uint light;  // its index; bit 16 is set for a light in a cell
layout(location = 0) out vec4 result;

void main() {
    ivec3 pixel = ivec3(gl_FragCoord.xy, 0);
    vec3 position = position_at(gl_FragCoord.xy, texelFetch(depths, pixel, 0).x);
    vec4 normal = texelFetch(normals, pixel, 0);
    vec3 received;
    if (HAS_FEATURE(shader_local_lights)) {
        bool same_side = (normal.w < -0.5) == (light > 0xffffU);
        received = same_side ? light_from(lights[light & 0xffffU], position, normal.xyz) : vec3(0.0);
    } else {
        received = sunlight_on(normal.xyz) * max(normal.w, 0.0) * sun_visibility(position, normal.xyz);
    }
    result = vec4(texelFetch(albedos, pixel, 0).rgb * received, 1.0);
}
