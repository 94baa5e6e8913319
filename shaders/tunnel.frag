#include "overlay.glsl"
#include "sampling.glsl"
#define VARYING in
#include "tunnel_common.glsl"

void main() {
    Footprint footprint = footprint_of(uv_and_depth.xy);
    vec4 texel;
    SAMPLE(texel, TEXTURE_A(push.texture_a), vec3(uv_and_depth.xy, float(tunnel.numbers.x)), footprint, 1U)
    vec2 bands = abs(fract(uv_and_depth.xy * vec2(2.0, 1.0)) * 2.0 - 1.0);
    vec3 wall = tunnel.numbers.z != 0U ? texel.rgb : vec3(0.15 + bands.x * bands.y);
    vec3 color = mix(wall * tunnel.color.rgb * 1.5, vec3(1.0), smoothstep(0.3, 0.95, uv_and_depth.z));
    emit(vec4(min(color, 1.0), 1.0) * tunnel.color.a, tunnel.numbers.y);
}
