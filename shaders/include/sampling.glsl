// Portable and native texture sampling, for fragment shaders.
//
// Drivers estimate the mip level differently enough to change most pixels of a detailed texture.
// Portable sampling works the level out here, so one expected image serves every driver.
#ifndef ACRENDER_SAMPLING_GLSL
#define ACRENDER_SAMPLING_GLSL

#include "dialect.glsl"

// How far texture coordinates move from one pixel to the next. Take it in uniform control flow.
struct Footprint {
    vec2 dx;
    vec2 dy;
};

Footprint footprint_of(vec2 uv) { return Footprint(dFdxFine(uv), dFdyFine(uv)); }
Footprint scaled(Footprint footprint, float factor) {
    return Footprint(footprint.dx * factor, footprint.dy * factor);
}

// The mip level in z, and in xy the step between `taps` samples along the footprint's long axis.
// All three are continuous in the footprint: a threshold would flip on rounding differences.
vec3 portable_filter(Footprint footprint, vec2 size, uint taps) {
    vec2 x = footprint.dx * size;
    vec2 y = footprint.dy * size;
    if (taps == 1U) return vec3(0.0, 0.0, 0.5 * log2(max(max(dot(x, x), dot(y, y)), 1e-12)));

    // The axes of the footprint's ellipse are the eigenvectors of [a b; b c].
    float a = x.x * x.x + y.x * y.x;
    float b = x.x * x.y + y.x * y.y;
    float c = x.y * x.y + y.y * y.y;
    float spread = sqrt((a - c) * (a - c) + 4.0 * b * b);
    float major = sqrt(max(0.5 * (a + c + spread), 1e-12));
    float minor = sqrt(max(0.5 * (a + c - spread), 1e-12));
    float width = max(minor, major / float(taps));
    vec2 axis = a > c ? vec2(a - c + spread, 2.0 * b) : vec2(2.0 * b, c - a + spread);
    axis *= inversesqrt(max(dot(axis, axis), 1e-30));
    return vec3(axis * max(major - max(width, 1.0), 0.0) / (float(taps - 1U) * size), log2(width));
}

// Sets `result` to a filtered texel. `taps` is the anisotropy, and must be constant within a pipeline.
// It is a macro because nonuniformEXT does not survive being passed to a function.
#define SAMPLE(result, texture, coordinate, footprint, taps)                                             \
    if (HAS_FEATURE(feature_native_sampling)) {                                                          \
        result = textureGrad(texture, coordinate, (footprint).dx, (footprint).dy);                       \
    } else {                                                                                             \
        vec3 filter_ = portable_filter(footprint, vec2(textureSize(texture, 0).xy), taps);               \
        vec4 sum_ = vec4(0.0);                                                                           \
        for (uint tap_ = 0U; tap_ < (taps); ++tap_) {                                                    \
            vec2 offset_ = filter_.xy * (float(tap_) - 0.5 * float((taps) - 1U));                        \
            sum_ += textureLod(texture, (coordinate) + vec3(offset_, 0.0), filter_.z);                   \
        }                                                                                                \
        result = sum_ / float(taps);                                                                     \
    }

#endif
