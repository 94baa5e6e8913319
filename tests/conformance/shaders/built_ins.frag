#include "painted.glsl"

void main() { result = vec4(gl_FragCoord.xy, dFdyFine(v_coordinate.y), gl_FrontFacing ? 1.0 : 0.0); }
