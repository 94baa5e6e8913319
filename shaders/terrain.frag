#include "terrain_surface.glsl"
#include "forward.glsl"
