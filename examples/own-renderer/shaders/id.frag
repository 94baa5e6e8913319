#include "thing.glsl"

layout(location = 0) out vec4 color;

void main() { color = unpackUnorm4x8(thing.id.x); }
