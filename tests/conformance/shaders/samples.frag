// Resolves render_pass samples to their mean colour and their nearest depth.
#include "painted.glsl"

PASS_INPUT(0) sampler2DMS colors;
PASS_INPUT(1) sampler2DMS depths;

void main() {
    vec4 sum = vec4(0.0);
    float nearest = 1.0;
    for (int i = 0; i < int(push.render_pass); ++i) {
        sum += texelFetch(colors, ivec2(gl_FragCoord.xy), i);
        nearest = min(nearest, texelFetch(depths, ivec2(gl_FragCoord.xy), i).x);
    }
    result = sum / float(push.render_pass);
    gl_FragDepth = nearest;
}
