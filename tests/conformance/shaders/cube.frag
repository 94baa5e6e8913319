// The cube at level scalar_a, in the direction that the colour gives.
#include "painted.glsl"

PASS_INPUT(0) samplerCube source;

void main() { result = textureLod(source, v_color.xyz, push.scalar_a); }
