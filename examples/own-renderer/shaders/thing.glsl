#include "dialect.glsl"

UNIFORM(0) Thing {
    vec4 center;
    vec4 half_size;
    vec4 color_gloss;
    vec4 eye;
    uvec4 id;
} thing;
