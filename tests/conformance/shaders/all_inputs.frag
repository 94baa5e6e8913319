// Column n shows pass input n.
#include "painted.glsl"

PASS_INPUT(0) sampler2DArray input0;
PASS_INPUT(1) sampler2DArray input1;
PASS_INPUT(2) sampler2DArray input2;
PASS_INPUT(3) sampler2DArray input3;
PASS_INPUT(4) sampler2DArray input4;
PASS_INPUT(5) sampler2DArray input5;
PASS_INPUT(6) sampler2DArray input6;
PASS_INPUT(7) sampler2DArray input7;
#define AT(source) texelFetch(source, ivec3(0), 0)

void main() {
    vec4 texels[] = {AT(input0), AT(input1), AT(input2), AT(input3), AT(input4), AT(input5), AT(input6), AT(input7)};
    result = texels[int(gl_FragCoord.x)];
}
