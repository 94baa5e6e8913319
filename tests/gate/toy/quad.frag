#include "sampling.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    Footprint footprint = footprint_of(uv);
    vec4 texel;
    SAMPLE(texel, TEXTURE_A(push.texture_a), vec3(uv, 0.0), footprint, 1U)
    color = texel * push.view_projection[1];
}
