#include "mesh_surface.glsl"
#include "gbuffer.glsl"
