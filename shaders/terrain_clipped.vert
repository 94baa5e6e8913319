#define CLIPPED
#include "terrain.vert"
