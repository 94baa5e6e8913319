#define EFFECTS
#include "terrain.frag"
