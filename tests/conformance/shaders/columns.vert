// Instance n covers pixel column n, and its colour spells out the indices that the shader saw.
#include "dialect.glsl"

layout(location = 0) in vec2 corner;
layout(location = 1) in uint tag;
layout(location = 0) flat out vec4 v_color;
layout(location = 1) flat out uint v_draw;

void main() {
    SET_POSITION(push.view_projection * vec4(corner + vec2(INSTANCE_INDEX, 0.0), 0.0, 1.0));
    v_color = vec4(DRAW_INDEX, INSTANCE_INDEX, VERTEX_INDEX, tag) / 255.0;
    v_draw = DRAW_INDEX;
}
