// Blurs along edges that it finds in the luminance. Every decision is a smooth ramp: with FXAA's usual
// thresholds, a rounding difference between drivers would become a visible one.
#include "post.glsl"

PASS_INPUT(0) sampler2DArray source;

float brightness(vec2 offset) { return sqrt(luminance(READ(source, UV + offset * post.texel.xy).rgb) + 0.002); }

void main() {
    vec4 corners = vec4(brightness(vec2(-0.5, -0.5)), brightness(vec2(0.5, -0.5)), brightness(vec2(-0.5, 0.5)), brightness(vec2(0.5, 0.5)));
    vec2 gradient = vec2(dot(corners, vec4(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)));
    float contrast = length(gradient);
    vec2 along = vec2(-gradient.y, gradient.x) / (contrast + 0.15) * post.texel.xy;
    vec4 blurred = 0.25 * (READ(source, UV - 1.5 * along) + READ(source, UV - 0.5 * along) +
                           READ(source, UV + 0.5 * along) + READ(source, UV + 1.5 * along));
    result = mix(texelFetch(source, PIXEL, 0), blurred, smoothstep(0.0, 0.3, contrast));
}
