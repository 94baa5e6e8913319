// A tube round the line of sight that bends away and closes to a point.
#define VARYING out
#include "tunnel_common.glsl"

void main() {
    uint quad = uint(VERTEX_INDEX) / 6U, vertex = uint(VERTEX_INDEX) % 6U;
    uint segment = quad % tunnel_segments + ((0x16U >> vertex) & 1U);
    uint ring = tunnel_rings - quad / tunnel_segments - ((0x34U >> vertex) & 1U);
    float depth = float(ring) / float(tunnel_rings);
    float range = 0.05 + depth * depth * 24.0;
    float angle = (float(segment % tunnel_segments) / float(tunnel_segments) - 0.5) * 6.2831853;
    vec2 point = vec2(cos(angle), sin(angle)) * (ring == tunnel_rings ? 0.0 : 1.0) + tunnel.motion.zw * range * depth * 0.1;
    vec4 clip = vec4(point * vec2(view.frame.y * view.frame.z, 1.0) * 1.4, 0.0, range);
    SET_POSITION(clip);
    uv_and_depth = vec3(3.0 * float(segment) / float(tunnel_segments) + range * tunnel.motion.y * 0.15,
                        range * 0.25 + tunnel.motion.x, depth);
}
