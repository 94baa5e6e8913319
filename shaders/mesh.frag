#include "mesh_surface.glsl"
#include "forward.glsl"
