// The decal's box, as one strip of 14 vertices.
#include "decal_common.glsl"

void main() {
    uvec3 corner = (uvec3(0x287aU, 0x02afU, 0x31e3U) >> uint(VERTEX_INDEX)) & 1U;
    vec4 clip = transformed(push.view_projection, transformed(decal.from_box, vec3(corner) - 0.5).xyz);
    SET_POSITION(clip);
}
