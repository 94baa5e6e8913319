// What Painter's vertex shaders share.
#include "dialect.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
layout(location = 2) in vec3 coordinate;
layout(location = 0) flat out vec4 v_color;
layout(location = 1) out vec3 v_coordinate;

void place(vec3 point) {
    SET_POSITION(push.view_projection * vec4(point, 1.0));
    v_color = color;
    v_coordinate = coordinate;
}
