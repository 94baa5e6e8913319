// A portal's polygon, where it stands or (with scalar_b near 0) flattened onto the far plane.
#include "view.glsl"

layout(location = 0) in vec3 position;

void main() {
    vec4 clip = transformed(push.view_projection, position);
    clip.z *= push.scalar_b;
    SET_POSITION(clip);
}
