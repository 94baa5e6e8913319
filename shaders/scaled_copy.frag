// The source, stretched over the target, times a.
#include "post.glsl"

PASS_INPUT(0) sampler2DArray source;

void main() { result = READ(source, UV) * post.a; }
