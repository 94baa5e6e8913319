#include "shape.glsl"

UNIFORM(0) Planes { vec4 planes[clip_distance_count]; };
out float gl_ClipDistance[clip_distance_count];

void main() {
    place(position);
    for (uint i = 0U; i < clip_distance_count; ++i) gl_ClipDistance[i] = dot(planes[i], vec4(position, 1.0));
}
