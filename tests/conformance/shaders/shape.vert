#include "shape.glsl"

void main() { place(position); }
