#include "post.glsl"

PASS_INPUT(0) sampler2DArray source;

void main() { result = straight(texelFetch(source, PIXEL, 0)); }
