#include "sampling.glsl"

layout(location = 0) in vec2 v_uv;
layout(location = 0) out vec4 color;

void main() {
    Footprint footprint = footprint_of(v_uv);
    SAMPLE(color, TEXTURE_A(push.texture_a), vec3(v_uv, 0.0), footprint, 1U);
}
