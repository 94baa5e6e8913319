// Resolves multisampled depth to its nearest sample.
PASS_INPUT(0) sampler2DMS depth_samples;

int nearest_sample(int count, out float depth) {
    int nearest = 0;
    depth = -1.0;
    for (int i = 0; i < count; ++i) {
        float sampled = texelFetch(depth_samples, ivec2(gl_FragCoord.xy), i).x;
        nearest = sampled > depth ? i : nearest;
        depth = max(depth, sampled);
    }
    return nearest;
}
