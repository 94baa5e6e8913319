// Converts between sRGB and linear light.
#pragma once

#include <array>
#include <cstdint>

namespace acrender::image {

// The exact curves, for values from 0 to 1.
float srgb_to_linear(float encoded);
float linear_to_srgb(float linear);

// Clamps, and rounds to the nearest byte.
std::uint8_t linear_to_srgb8(float linear);

// The same conversions as tables, with linear light from 0 to 65,535. Every byte survives the round trip.
struct SrgbTables {
    std::array<std::uint16_t, 256> to_linear = {};
    std::array<std::uint8_t, 65536> to_srgb = {};
};
const SrgbTables& srgb_tables();

}  // namespace acrender::image
