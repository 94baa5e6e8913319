#include "overlay.glsl"
#include "sampling.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec4 uv_bounds;
layout(location = 2) flat in vec4 color;
layout(location = 3) flat in float layer;
layout(location = 4) flat in uint id;

void main() {
    // Stay half a texel inside the quad's part of the texture, so that its neighbours do not bleed in.
    vec2 inset = min(0.5 / vec2(textureSize(TEXTURE_A(push.texture_a), 0).xy), 0.5 * (uv_bounds.zw - uv_bounds.xy));
    vec2 at = min(max(uv, uv_bounds.xy + inset), uv_bounds.zw - inset);
    Footprint footprint = footprint_of(uv);
    vec4 texel;
    SAMPLE(texel, TEXTURE_A(push.texture_a), vec3(at, max(layer, 0.0)), footprint, 1U)
    texel.rgb *= layer < 0.0 ? 1.0 : texel.a;
    emit(texel * vec4(color.rgb, 1.0) * color.a, id);
}
