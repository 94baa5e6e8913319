#include "dialect.glsl"

PASS_INPUT(0) sampler2DArray source;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() { color = texelFetch(source, ivec3(gl_FragCoord.xy, 0), 0) * push.view_projection[1]; }
