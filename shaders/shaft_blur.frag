// Smears the mask towards the sun. a.xy: the sun's place on the target.
#include "post.glsl"

PASS_INPUT(0) sampler2DArray mask;

void main() {
    float sum = 0.0;
    for (int i = 0; i < 32; ++i) sum += READ(mask, mix(UV, post.a.xy, float(i) / 36.0)).x;
    result = vec4(vec3(sum / 32.0), 1.0);
}
