// The probe's triangle. Its position is also its texture coordinate, from the top left of the image.
#include "dialect.glsl"

layout(location = 0) in vec2 position;
layout(location = 0) out vec2 v_uv;

void main() {
    v_uv = position;
    SET_POSITION(vec4(2.0 * position.x - 1.0, 1.0 - 2.0 * position.y, 0.5, 1.0));
}
