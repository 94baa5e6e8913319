// What every full-screen pass has: two vectors of parameters, and its place on the target.
#include "view.glsl"

UNIFORM(uniform_renderer) Post {
    vec4 a;
    vec4 b;
    vec4 texel;  // 1 / the target's size
} post;

layout(location = 0) out vec4 result;

#define PIXEL ivec3(gl_FragCoord.xy, 0)
#define UV (gl_FragCoord.xy * post.texel.xy)
#define READ(source, uv) textureLod(source, vec3(uv, 0.0), 0.0)

// Light that adds up in a half-float target may overflow to infinity, which later arithmetic turns into NaN.
vec4 finite(vec4 color) {
    const vec4 largest_half = vec4(65504.0);
    return mix(largest_half, color, lessThan(color, largest_half));
}

// The world is drawn with premultiplied alpha, and a PNG holds straight alpha. Additive light covers
// nothing, so over a clear background it takes the least alpha that shows it.
vec4 straight(vec4 premultiplied) {
    vec4 color = finite(premultiplied);
    float alpha = clamp(max(max(color.r, color.g), max(color.b, color.a)), 0.0, 1.0);
    return vec4(alpha > 0.001 ? color.rgb / alpha : vec3(0.0), alpha);
}

float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }
