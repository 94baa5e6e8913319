// One face of a cube map's level, from the level above it.
#include "post.glsl"

PASS_INPUT(0) samplerCube source;

void main() { result = textureLod(source, ray_through(gl_FragCoord.xy) * vec3(1.0, 1.0, -1.0), 0.0); }
