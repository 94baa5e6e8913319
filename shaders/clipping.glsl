// Emits a vertex, clipped to its zone's region.
#include "zones.glsl"

// Vulkan pays for every clip distance that a shader declares, so the busiest shaders come without them too.
#ifdef UNCLIPPED
void emit_position(vec4 clip, uint zone) { SET_POSITION(clip); }
#else
out float gl_ClipDistance[8];

float clip_distance(vec4 clip, uint zone, uint plane) {
    return HAS_FEATURE(shader_clipped) ? dot(zones[zone].planes[plane], clip) : 1.0;
}

void emit_position(vec4 clip, uint zone) {
    SET_POSITION(clip);
    gl_ClipDistance[0] = clip_distance(clip, zone, 0U);
    gl_ClipDistance[1] = clip_distance(clip, zone, 1U);
    gl_ClipDistance[2] = clip_distance(clip, zone, 2U);
    gl_ClipDistance[3] = clip_distance(clip, zone, 3U);
    gl_ClipDistance[4] = clip_distance(clip, zone, 4U);
    gl_ClipDistance[5] = clip_distance(clip, zone, 5U);
    gl_ClipDistance[6] = clip_distance(clip, zone, 6U);
    gl_ClipDistance[7] = clip_distance(clip, zone, 7U);
}
#endif
