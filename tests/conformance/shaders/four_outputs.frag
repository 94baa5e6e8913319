// Each attachment gets the colour, turned one channel further.
#include "painted.glsl"

layout(location = 1) out vec4 second;
layout(location = 2) out vec4 third;
layout(location = 3) out vec4 fourth;

void main() {
    result = v_color;
    second = v_color.gbar;
    third = v_color.barg;
    fourth = v_color.argb;
}
