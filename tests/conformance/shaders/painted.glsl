// What Painter's fragment shaders share.
#include "dialect.glsl"

layout(location = 0) flat in vec4 v_color;
layout(location = 1) in vec3 v_coordinate;
layout(location = 0) out vec4 result;
