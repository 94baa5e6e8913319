#include "overlay.glsl"

layout(location = 0) in vec2 corner;
layout(location = 1) flat in vec4 color;
layout(location = 2) flat in uint id;

void main() { emit(vec4(color.rgb, 1.0) * (color.a * max(1.0 - dot(corner, corner), 0.0)), id); }
