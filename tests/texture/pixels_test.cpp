#include <squish.h>

#include <catch2/catch.hpp>
#include <cmath>

#include "core/base/random.hpp"
#include "core/image/bc.hpp"
#include "core/image/mips.hpp"
#include "core/image/srgb.hpp"
#include "tests/support/environment.hpp"

using namespace acrender;
using base::Bytes;
using image::BcFormat;
using image::Image;

namespace {

Bytes noise(std::size_t size) {
    base::Random random(size);
    Bytes bytes(size);
    for (std::uint8_t& byte : bytes) byte = random.below(256);
    return bytes;
}

Bytes last_texel(const Bytes& chain) { return {chain.end() - 4, chain.end()}; }

int largest_difference(const Bytes& a, const Bytes& b) {
    REQUIRE(a.size() == b.size());
    int largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
    return largest;
}

// The next level by the definition: the mean over each texel's area, in floating point.
Bytes reduced_by_area(const Image& source) {
    const std::uint32_t width = image::mip_side(source.width, 1);
    const std::uint32_t height = image::mip_side(source.height, 1);
    const auto overlap = [](std::uint32_t texel, std::uint32_t target, double scale) {
        return std::max(0.0, std::min(texel + 1.0, (target + 1) * scale) -
                                 std::max<double>(texel, target * scale)) /
               scale;
    };
    Bytes level;
    for (std::uint32_t target = 0; target < width * height; ++target) {
        std::array<double, 4> sum = {};
        for (std::uint32_t i = 0; i < source.width * source.height; ++i) {
            const image::Rgba texel = source.at(i % source.width, i / source.width);
            const double weight = overlap(i % source.width, target % width, 1.0 * source.width / width) *
                                  overlap(i / source.width, target / width, 1.0 * source.height / height) *
                                  texel[3];
            for (int c = 0; c < 3; ++c) sum[c] += weight * image::srgb_to_linear(texel[c] / 255.0F);
            sum[3] += weight;
        }
        for (int c = 0; c < 3; ++c) level.push_back(image::linear_to_srgb8(sum[c] / sum[3]));
        level.push_back(std::lround(sum[3]));
    }
    return level;
}

}  // namespace

TEST_CASE("sRGB follows the standard's curve, and every byte survives the round trip") {
    CHECK(image::srgb_to_linear(0.5F) == Approx(0.214041));
    CHECK(image::srgb_to_linear(0.02F) == Approx(0.02 / 12.92));
    CHECK(image::linear_to_srgb8(0.5F) == 188);
    CHECK(image::linear_to_srgb8(7) == 255);
    CHECK(image::linear_to_srgb8(NAN) == 0);
    const image::SrgbTables& tables = image::srgb_tables();
    for (int byte = 0; byte < 256; ++byte) REQUIRE(tables.to_srgb[tables.to_linear[byte]] == byte);
    for (int linear = 0; linear < 65536; linear += 257) {
        REQUIRE(tables.to_srgb[linear] == image::linear_to_srgb8(linear / 65535.0F));
    }
}

TEST_CASE("mips average colour in linear light, and data as it is") {
    const Image checker = {2, 2, {0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0, 0, 0, 255}};
    CHECK(last_texel(image::mip_chain(checker)) == Bytes{188, 188, 188, 255});
    CHECK(last_texel(image::mip_chain(checker, {.srgb = false})) == Bytes{128, 128, 128, 255});
}

TEST_CASE("the colour of clear texels stays out of mips unless alpha is not weighed") {
    const Image half_clear = {2, 1, {255, 0, 0, 255, 0, 255, 0, 0}};
    CHECK(last_texel(image::mip_chain(half_clear)) == Bytes{255, 0, 0, 128});
    CHECK(last_texel(image::mip_chain(half_clear, {.weigh_by_alpha = false})) == Bytes{188, 188, 0, 128});
    CHECK(last_texel(image::mip_chain({2, 1, {255, 0, 0, 0, 255, 0, 0, 0}})) == Bytes{255, 0, 0, 0});
}

TEST_CASE("each mip texel is the mean of its area, at even and odd sizes") {
    const std::uint32_t width = GENERATE(1, 2, 3, 8, 11);
    const std::uint32_t height = GENERATE(2, 5, 6);
    Image source = {width, height, noise(width * height * 4)};
    if (GENERATE(false, true)) {
        for (std::size_t alpha = 3; alpha < source.pixels.size(); alpha += 4) source.pixels[alpha] = 255;
    }
    const Bytes chain = image::mip_chain(source);
    const Bytes expected = reduced_by_area(source);
    const auto second = chain.begin() + source.pixels.size();
    CHECK(Bytes(chain.begin(), second) == source.pixels);
    CHECK(largest_difference({second, second + expected.size()}, expected) <= 1);
}

TEST_CASE("a chain runs down to 1x1, and keeps a flat colour exactly") {
    CHECK(image::mip_count(5, 3) == 3);
    CHECK(image::mip_chain_size(5, 3) == (15 + 2 + 1) * 4);
    const Bytes chain = image::mip_chain({1026, 1024, Bytes(1026 * 1024 * 4, 77)});
    CHECK(static_cast<std::size_t>(std::count(chain.begin(), chain.end(), 77)) ==
          image::mip_chain_size(1026, 1024));
}

TEST_CASE("BC1 has thirds when its ends descend, and otherwise a half and clear") {
    const Bytes red_to_blue = {0x00, 0xf8, 0x1f, 0x00, 0xe4, 0, 0, 0};
    CHECK(image::decode_bc(BcFormat::bc1, 4, 1, red_to_blue).pixels ==
          Bytes{255, 0, 0, 255, 0, 0, 255, 255, 170, 0, 85, 255, 85, 0, 170, 255});
    const Bytes blue_to_red = {0x1f, 0x00, 0x00, 0xf8, 0xe4, 0, 0, 0};
    CHECK(image::decode_bc(BcFormat::bc1, 4, 1, blue_to_red).pixels ==
          Bytes{0, 0, 255, 255, 255, 0, 0, 255, 127, 0, 127, 255, 0, 0, 0, 0});
    CHECK(test::error_of([&] { image::decode_bc(BcFormat::bc3, 4, 1, blue_to_red); }).code() ==
          base::ExitCode::bad_input);
}

TEST_CASE("random blocks decode as libsquish decodes them") {
    const int index = GENERATE(0, 1, 2);
    const auto format = static_cast<BcFormat>(index);
    const Bytes blocks = noise(image::bc_size(format, 61, 34));
    Bytes expected(61 * 34 * 4);
    squish::DecompressImage(expected.data(), 61, 34, blocks.data(),
                            std::array{squish::kDxt1, squish::kDxt3, squish::kDxt5}[index]);
    CHECK(largest_difference(image::decode_bc(format, 61, 34, blocks).pixels, expected) == 0);
}

TEST_CASE("encoding keeps two pure colours and clear texels exactly") {
    const auto format = GENERATE(BcFormat::bc1, BcFormat::bc2, BcFormat::bc3);
    const Image source = {
        3, 2, {255, 0, 0, 255, 0, 255, 0, 255, 255, 0, 0, 255, 0, 255, 0, 255, 255, 0, 0, 0, 0, 255, 0, 255}};
    Bytes expected = source.pixels;
    if (format == BcFormat::bc1) expected[16] = 0;
    CHECK(image::decode_bc(format, 3, 2, image::encode_bc(format, source)).pixels == expected);
}

TEST_CASE("an encoded gradient is within the precision of its format") {
    const auto format = GENERATE(BcFormat::bc1, BcFormat::bc2, BcFormat::bc3);
    Image source = {128, 128};
    for (int i = 0; i < 128 * 128; ++i) {
        const auto ramp = static_cast<std::uint8_t>(i % 128 * 2);
        const auto alpha = static_cast<std::uint8_t>(format == BcFormat::bc1 ? 255 : i / 128 * 2);
        source.pixels.insert(source.pixels.end(), {ramp, static_cast<std::uint8_t>(255 - ramp), 40, alpha});
    }
    const Image decoded = image::decode_bc(format, 128, 128, image::encode_bc(format, source));
    // Half a step of five bits is 4.1, and of four bits, 8.5.
    CHECK(largest_difference(decoded.pixels, source.pixels) <= (format == BcFormat::bc2 ? 8 : 5));
}
