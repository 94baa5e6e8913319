// At a quarter of the size: how much open sky near the sun each pixel holds.
#include "post.glsl"

PASS_INPUT(0) sampler2DArray solid_depth;

void main() {
    ivec2 last = textureSize(solid_depth, 0).xy - 1;
    float open = 0.0;
    for (int i = 0; i < 16; ++i) {
        open += texelFetch(solid_depth, ivec3(min(PIXEL.xy * 4 + ivec2(i & 3, i >> 2), last), 0), 0).x > 1e-8 ? 0.0 : 1.0;
    }
    vec3 off_sun = ray_through(gl_FragCoord.xy * 4.0) - view.to_sun.xyz;
    result = vec4(vec3(open / 16.0 / (1.0 + 12.0 * dot(off_sun, off_sun))), 1.0);
}
