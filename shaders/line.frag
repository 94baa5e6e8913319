#include "overlay.glsl"

layout(location = 0) in vec4 color;
layout(location = 1) flat in uint id;

void main() { emit(vec4(color.rgb, 1.0) * color.a, id); }
