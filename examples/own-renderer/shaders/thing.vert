#include "thing.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 surface_uv;

void main() {
    world_position = thing.center.xyz + position * thing.half_size.xyz;
    world_normal = normal / thing.half_size.xyz;
    surface_uv = uv;
    SET_POSITION(push.view_projection * vec4(world_position, 1.0));
}
