// The pipeline's features are the sample count.
#include "dialect.glsl"
#include "samples.glsl"

void main() {
    float depth;
    nearest_sample(int(pipeline_features & 0xffU), depth);
    gl_FragDepth = depth;
}
