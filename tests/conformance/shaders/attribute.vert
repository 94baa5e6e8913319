// A triangle over the whole target, in the colour of its only attribute.
#include "dialect.glsl"

layout(location = 0) in vec4 value;
layout(location = 0) flat out vec4 v_color;
layout(location = 1) out vec3 v_coordinate;

void main() {
    SET_POSITION(vec4(VERTEX_INDEX == 1 ? 3.0 : -1.0, VERTEX_INDEX == 2 ? 3.0 : -1.0, 0.0, 1.0));
    v_color = value;
    v_coordinate = vec3(0.0);
}
