#include "painted.glsl"

void main() { result = v_color; }
