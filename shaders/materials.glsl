// The arena, and the materials at its start. They mirror gpu_records.hpp.
#include "view.glsl"

struct Slot {
    uvec4 words[3];
};

struct Material {
    vec4 color;
    uvec2 emissive_and_cutoff;
    uvec2 textures;
    vec2 reflectivity_and_distortion;
};

STORAGE(storage_arena) Arena { Slot arena[]; };

Material material_of(uint zone_and_material) {
    uint slot = zone_and_material >> zone_bits;
    uvec4 middle = arena[slot].words[1];
    return Material(uintBitsToFloat(arena[slot].words[0]), middle.xy, middle.zw, uintBitsToFloat(arena[slot].words[2].xy));
}

uint zone_of(uint zone_and_material) { return zone_and_material & ((1U << zone_bits) - 1U); }
