// Seeded random numbers that, unlike <random>'s distributions, are the same with every standard library.
#pragma once

#include <cstdint>

namespace acrender::base {

// SplitMix64. Streams of one seed are independent, so item N needs no draws for the items before it.
class Random {
public:
    explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

    std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }
    // In [0, count).
    std::uint32_t below(std::uint32_t count) {
        return static_cast<std::uint32_t>((next() >> 32) * count >> 32);
    }
    // In [0, 1).
    float unit() { return static_cast<float>(next() >> 40) * 0x1p-24F; }
    float between(float low, float high) { return low + (high - low) * unit(); }

private:
    static std::uint64_t mix(std::uint64_t bits) {
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    std::uint64_t state_;
};

}  // namespace acrender::base
