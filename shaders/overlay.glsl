// The output of an unlit, blended renderer: its premultiplied colour, or its object ID.
#include "view.glsl"

layout(location = 0) out vec4 result;

void emit(vec4 premultiplied, uint id) {
    if (HAS_FEATURE(shader_object_ids) && premultiplied.a < 0.02) discard;
    result = HAS_FEATURE(shader_object_ids) ? unpackUnorm4x8(id) : premultiplied;
}
