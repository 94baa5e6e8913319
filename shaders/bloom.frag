// One step down or up the bloom chain: four bilinear taps, a.y texels of the target apart, less the threshold a.x.
#include "post.glsl"

PASS_INPUT(0) sampler2DArray source;

void main() {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; ++i) {
        vec2 offset = (vec2(i & 1, i >> 1) - 0.5) * post.a.y * post.texel.xy;
        sum += max(finite(READ(source, UV + offset)).rgb - post.a.x, 0.0);
    }
    result = vec4(sum * 0.25, 1.0);
}
