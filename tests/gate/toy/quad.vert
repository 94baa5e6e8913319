#include "dialect.glsl"

// The matrix holds a rectangle in clip space, a colour and a depth.
layout(location = 0) out vec2 uv;

void main() {
    uv = vec2(VERTEX_INDEX >> 1, VERTEX_INDEX & 1);
    vec4 rect = push.view_projection[0];
    SET_POSITION(vec4(mix(rect.xy, rect.zw, uv), push.view_projection[2].x, 1.0));
}
