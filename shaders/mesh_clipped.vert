#define CLIPPED
#include "mesh.vert"
