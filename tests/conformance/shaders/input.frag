// The first pass input at level scalar_a, times the colour.
#include "painted.glsl"

PASS_INPUT(0) sampler2DArray source;

void main() { result = textureLod(source, v_coordinate, push.scalar_a) * v_color; }
