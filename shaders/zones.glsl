// A zone is where an instance stands: its ambient light, and the clip region that it is seen through.
#include "view.glsl"

struct Zone {
    vec4 planes[clip_distance_count];  // in clip space; unused ones give 1
    uvec2 ambient;                     // four halves
};

STORAGE(storage_zones) Zones { Zone zones[]; };
