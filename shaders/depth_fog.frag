// Fog that thins with height, integrated along each pixel's ray. a: colour and density; b: height and falloff.
#include "post.glsl"

PASS_INPUT(0) sampler2DArray solid_depth;

void main() {
    vec3 position = position_at(gl_FragCoord.xy, texelFetch(solid_depth, PIXEL, 0).x);
    vec3 ray = ray_to(position);
    float at_eye = clamp(post.b.y * (view.eye.y + (position.y - ray.y) - post.b.x), -30.0, 30.0);
    float rise = max(post.b.y * ray.y, -30.0);
    float mean = abs(rise) > 0.02 ? (1.0 - exp(-rise)) / rise : 1.0 - 0.5 * rise;
    result = vec4(post.a.rgb, 1.0) * (1.0 - exp(-post.a.w * length(ray) * exp(-at_eye) * mean));
}
