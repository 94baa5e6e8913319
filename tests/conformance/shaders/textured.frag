// Texture A times texture B times the colour. The features' low bits are the anisotropy, less one.
#include "painted.glsl"
#include "sampling.glsl"

void main() {
    Footprint footprint = footprint_of(v_coordinate.xy);
    SAMPLE(result, TEXTURE_A(push.texture_a), v_coordinate, footprint, (pipeline_features & 15U) + 1U);
    result *= textureLod(TEXTURE_B(push.texture_b), vec3(v_coordinate.xy, 0.0), 0.0) * v_color;
}
