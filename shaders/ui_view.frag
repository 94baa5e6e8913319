#define OFFSCREEN_VIEW
#include "ui.frag"
