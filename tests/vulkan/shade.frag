// Declares one binding of every kind, and reads the one that push.render_pass names.
#include "dialect.glsl"

STORAGE(0) Words { uint words[]; };
UNIFORM(0) Tint { vec4 tint; };
PASS_INPUT(0) sampler2DArray flat_input;
PASS_INPUT(1) samplerCube cube_input;
PASS_INPUT(2) sampler2DMS multisampled_input;

layout(location = 0) out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (push.render_pass == 0U) color = texelFetch(TEXTURE_A(push.texture_a), ivec3(0), 0);
    if (push.render_pass == 1U) color = unpackUnorm4x8(words[pixel.y * int(push.scalar_a) + pixel.x]);
    if (push.render_pass == 2U) color = tint;
    if (push.render_pass == 3U) color = texelFetch(flat_input, ivec3(pixel, 0), 0);
    if (push.render_pass == 4U) color = textureLod(cube_input, vec3(1.0), 0.0);
    if (push.render_pass == 5U) color = texelFetch(multisampled_input, ivec2(0), 0);
}
