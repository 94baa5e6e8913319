// With feature 1, shows the texture that a storage buffer gives the draw.
#include "dialect.glsl"

layout(location = 0) flat in vec4 v_color;
layout(location = 1) flat in uint v_draw;
layout(location = 0) out vec4 result;
STORAGE(0) Slots { uint slots[]; };

void main() {
    result = HAS_FEATURE(1U) ? textureLod(TEXTURE_A(slots[v_draw]), vec3(0.5, 0.5, 0.0), 0.0) : v_color;
}
