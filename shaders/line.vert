// Widens a segment into a quad with square ends. A segment of no length is a square point.
#include "clipping.glsl"

layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;
layout(location = 2) in vec4 start_color;
layout(location = 3) in vec4 end_color;
layout(location = 4) in float width;
layout(location = 5) in uint segment_id;
layout(location = 6) in vec2 segment_fog_and_nearness;

layout(location = 0) out vec4 color;
layout(location = 1) flat out uint id;
layout(location = 2) flat out vec2 fog_and_nearness;

UNIFORM(uniform_renderer) Lines {
    uint zone;
    uint first_id;
} lines;

void main() {
    precise vec3 from = start - view.eye.xyz, to = end - view.eye.xyz;
    vec4 a = transformed(push.view_projection, from), b = transformed(push.view_projection, to);
    // Cut at the near plane (z = w), behind which a point has no place on the screen.
    float a_inside = a.w - a.z, b_inside = b.w - b.z;
    vec4 cut = mix(a, b, a_inside / (a_inside == b_inside ? 1.0 : a_inside - b_inside));
    cut.z = cut.w * 0.99999;
    a = a_inside < 0.0 ? cut : a;
    b = b_inside < 0.0 ? cut : b;

    vec2 along = (b.xy / b.w - a.xy / a.w) * view.frame.xy;
    along = dot(along, along) > 1e-6 ? normalize(along) : vec2(1.0, 0.0);
    vec2 corner = vec2(VERTEX_INDEX >> 1, VERTEX_INDEX & 1) * 2.0 - 1.0;
    vec4 clip = corner.x < 0.0 ? a : b;
    clip.xy += (along * corner.x + vec2(-along.y, along.x) * corner.y) * width * view.frame.zw * clip.w;
    emit_position(a_inside < 0.0 && b_inside < 0.0 ? vec4(0.0, 0.0, -1.0, 1.0) : clip, lines.zone);
    color = corner.x < 0.0 ? start_color : end_color;
    fog_and_nearness = segment_fog_and_nearness;
    id = segment_id + lines.first_id;
}
