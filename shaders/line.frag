#include "overlay.glsl"

layout(location = 0) in vec4 color;
layout(location = 1) flat in uint id;
layout(location = 2) flat in vec2 fog_and_nearness;

void main() {
    vec3 position = position_at(gl_FragCoord.xy, gl_FragCoord.z);
    float alpha = color.a * clamp((1.0 - length(position) * fog_and_nearness.y) * 10.0, 0.0, 1.0);
    if (alpha == 0.0) discard;
    emit(vec4(mix(color.rgb, view.fog_color.rgb, fog_at(position) * fog_and_nearness.x), 1.0) * alpha, id);
}
