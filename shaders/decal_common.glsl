// What both stages of a decal share. The block mirrors decals.cpp.
#include "view.glsl"

UNIFORM(uniform_renderer) Decal {
    mat4 from_box;
    mat4 to_box;
    vec4 color;
    vec4 ambient;  // w: the texture's layer
    vec4 facing;   // the box's +y; w: 1 where the sun shines
} decal;
