#include "terrain_surface.glsl"
#include "gbuffer.glsl"
