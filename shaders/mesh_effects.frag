#define EFFECTS
#include "mesh.frag"
