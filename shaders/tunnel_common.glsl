// What both stages of the portal-transit tunnel share. The block mirrors atmosphere.cpp.
#include "view.glsl"

UNIFORM(uniform_renderer) Tunnel {
    vec4 color;     // w: the opacity
    vec4 motion;    // the distance flown, the twist, and the bend in x and y
    uvec4 numbers;  // the texture's layer, the object ID, and 1 if there is a texture
} tunnel;

layout(location = 0) VARYING vec3 uv_and_depth;
