#include "core/image/srgb.hpp"

#include <algorithm>
#include <cmath>

namespace acrender::image {
namespace {

double decode(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

SrgbTables make_tables() {
    SrgbTables tables;
    auto next = tables.to_srgb.begin();
    for (int byte = 0; byte < 256; ++byte) {
        tables.to_linear[byte] = static_cast<std::uint16_t>(std::lround(decode(byte / 255.0) * 65535));
        const double limit = std::min(std::ceil(decode((byte + 0.5) / 255) * 65535), 65536.0);
        const auto end = tables.to_srgb.begin() + static_cast<int>(limit);
        std::fill(next, end, static_cast<std::uint8_t>(byte));
        next = end;
    }
    return tables;
}

}  // namespace

float srgb_to_linear(float encoded) { return static_cast<float>(decode(encoded)); }

float linear_to_srgb(float linear) {
    return static_cast<float>(linear <= 0.0031308 ? linear * 12.92
                                                  : 1.055 * std::pow(double{linear}, 1 / 2.4) - 0.055);
}

std::uint8_t linear_to_srgb8(float linear) {
    if (!(linear > 0)) return 0;
    return static_cast<std::uint8_t>(std::lround(linear_to_srgb(std::min(linear, 1.0F)) * 255));
}

const SrgbTables& srgb_tables() {
    static const SrgbTables tables = make_tables();
    return tables;
}

}  // namespace acrender::image
