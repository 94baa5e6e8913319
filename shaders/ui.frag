#include "overlay.glsl"
#include "sampling.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 uv_bounds;
layout(location = 2) flat in vec4 color;
layout(location = 3) flat in float layer;
layout(location = 4) flat in uint id;

#ifdef OFFSCREEN_VIEW
PASS_INPUT(0) sampler2DArray views;  // premultiplied
#define SOURCE views
#else
#define SOURCE TEXTURE_A(push.texture_a)
#endif

void main() {
    // Stay half a texel inside the quad's part of the texture, so that its neighbours do not bleed in.
    vec2 inset = min(0.5 / vec2(textureSize(SOURCE, 0).xy), 0.5 * (uv_bounds.zw - uv_bounds.xy));
    vec2 at = min(max(uv, uv_bounds.xy + inset), uv_bounds.zw - inset);
    Footprint footprint = footprint_of(uv);
    vec4 texel;
    SAMPLE(texel, SOURCE, vec3(at, layer), footprint, 1U)
#ifdef OFFSCREEN_VIEW
    texel = min(texel, 1.0);
#else
    texel.rgb *= texel.a;
#endif
    emit(texel * vec4(color.rgb, 1.0) * color.a, id);
}
