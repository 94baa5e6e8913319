// A triangle that covers the target.
#include "dialect.glsl"

void main() { SET_POSITION(vec4(VERTEX_INDEX == 1 ? 3.0 : -1.0, VERTEX_INDEX == 2 ? 3.0 : -1.0, 0.5, 1.0)); }
