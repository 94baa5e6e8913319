// a: exposure, the bloom's strength, and 1 / gamma.
#include "post.glsl"

PASS_INPUT(0) sampler2DArray source;
PASS_INPUT(1) sampler2DArray bloom;

void main() {
    vec4 scene = straight(texelFetch(source, PIXEL, 0));
    vec3 light = max((scene.rgb + finite(READ(bloom, UV)).rgb * post.a.y) * post.a.x, 0.0);
    // Unchanged up to the knee, then easing towards 1.
    const float knee = 0.5;
    vec3 over = max(light - knee, 0.0);
    vec3 mapped = min(light, knee) + (1.0 - knee) * over / (over + 1.0 - knee);
    result = vec4(pow(max(mapped, 1e-9), vec3(post.a.z)), scene.a);
}
