// Texture formats, samplers and the two ways of sampling.
#include <cmath>

#include "tests/conformance/rig.hpp"

namespace acrender::conformance {

namespace {

constexpr SamplerDescription nearest = {
    .magnify = Filter::nearest, .minify = Filter::nearest, .mip = MipFilter::nearest};

struct Mapping {
    std::array<float, 3> origin = {};
    std::array<float, 2> across = {1, 0};
    std::array<float, 2> down = {0, 1};
};

// Draws a texture over a new target.
RenderTarget show(Rig& rig, TextureHandle texture, const SamplerDescription& description,
                  const Mapping& mapping = {}) {
    const Sampler sampler = rig.device.create_sampler(description);
    const TextureSlot slot = rig.device.create_slot(texture, sampler);
    RenderTarget color = rig.target();
    rig.paint({.color = {{{color}}}}, [&](Painter& painter) {
        painter.use({.fragment = &textured_frag, .features = description.anisotropy - 1});
        painter.pass.set_textures({slot, rig.device.white_slot()});
        painter.map(mapping.origin, mapping.across, mapping.down);
    });
    return color;
}

// Spans `texels` of a 64-texel texture with each pixel.
Mapping minified(float texels) { return {.across = {texels / 8, 0}, .down = {0, texels / 8}}; }

Color level_color(float level) { return {level * 32 / 255, 0, 0, 1}; }

// 64 texels square. Level n is given by `texel`(n).
Texture with_levels(Rig& rig, const std::function<Formula(std::uint32_t)>& texel) {
    Texture texture =
        rig.device.create_texture({.format = Format::rgba8, .width = 64, .height = 64, .levels = 7});
    for (std::uint32_t level = 0; level < 7; ++level)
        rig.write({.target = texture, .level = level}, texel(level));
    return texture;
}

Texture numbered_levels(Rig& rig) {
    return with_levels(rig, [](std::uint32_t level) { return everywhere(level_color(level)); });
}

// `sharp` in the top level and blue below it, so that any use of a smaller level shows.
Texture sharp_over_blue(Rig& rig, const Formula& sharp) {
    return with_levels(rig, [&](std::uint32_t level) { return level == 0 ? sharp : everywhere(blue); });
}

}  // namespace

TEST_CASE("every sRGB byte comes out as it went in") {
    Rig rig(GENERATE(Sampling::portable, Sampling::native));
    const TextureDescription description = {.format = Format::rgba8_srgb, .width = 16, .height = 16};
    const Texture texture = rig.device.create_texture(description);
    const Formula bytes = [](int x, int y) {
        return from_bytes(y * 16 + x, 255 - y * 16 - x, x * 16 + y, y * 16 + x);
    };
    rig.write({texture}, bytes);
    const Sampler sampler = rig.device.create_sampler({});
    const TextureSlot slot = rig.device.create_slot(texture, sampler);
    const RenderTarget color = rig.device.create_target(description);
    rig.paint({.color = {{{color}}}}, [&](Painter& painter) {
        painter.use({.fragment = &textured_frag});
        painter.pass.set_textures({slot, rig.device.white_slot()});
        painter.fill();
    });
    rig.expect({color}, bytes, 0);
}

TEST_CASE("a draw has two textures, and both start white") {
    Rig rig;
    const Texture left = rig.texture(2, [](int x, int) { return x == 0 ? white : red; });
    const Texture top = rig.texture(2, [](int, int y) { return y == 0 ? white : green; });
    const Sampler sampler = rig.device.create_sampler(nearest);
    const TextureSlot a = rig.device.create_slot(left, sampler);
    const TextureSlot b = rig.device.create_slot(top, sampler);
    rig.expect_painting(
        [&](Painter& painter) {
            painter.use({.fragment = &textured_frag});
            painter.pass.set_textures({a, b});
            painter.fill();
        },
        [](int x, int y) { return y < 4 ? (x < 4 ? white : red) : (x < 4 ? green : black); });
    rig.expect_painting(
        [](Painter& painter) {
            painter.use({.fragment = &textured_frag});
            painter.fill(blue);
        },
        everywhere(blue));
}

TEST_CASE("layers of odd sizes are uploaded to their own place") {
    Rig rig;
    const Texture texture =
        rig.device.create_texture({.format = Format::rgba8, .width = 3, .height = 5, .layers = 3});
    const auto texel = [](std::uint32_t layer) {
        return [layer](int x, int y) { return from_bytes(x, y, layer); };
    };
    for (std::uint32_t layer = 0; layer < 3; ++layer) rig.write({texture, layer}, texel(layer));
    for (std::uint32_t layer = 0; layer < 3; ++layer) {
        const Mapping one_to_one = {{0, 0, static_cast<float>(layer)}, {8 / 3.0F, 0}, {0, 8 / 5.0F}};
        rig.expect({show(rig, texture, nearest, one_to_one)},
                   [&](int x, int y) { return texel(layer)(x % 3, y % 5); });
    }
}

TEST_CASE("each axis wraps as its sampler says") {
    Rig rig;
    const Texture texture = rig.texture(2, [](int x, int y) { return from_bytes(x * 255, y * 255, 0); });
    // Texels -2 to 5, for repeat, clamp and mirror.
    const int texels[3][8] = {{0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 0, 1, 1, 1, 1, 1}, {1, 0, 0, 1, 1, 0, 0, 1}};
    for (int u = 0; u < 3; ++u) {
        const int v = (u + 1) % 3;
        SamplerDescription sampler = nearest;
        sampler.wrap_u = static_cast<Wrap>(u);
        sampler.wrap_v = static_cast<Wrap>(v);
        rig.expect({show(rig, texture, sampler, {{-1, -1}, {4, 0}, {0, 4}})},
                   [&](int x, int y) { return from_bytes(texels[u][x] * 255, texels[v][y] * 255, 0); });
    }
}

TEST_CASE("magnifying and minifying each use their own filter") {
    Rig rig(GENERATE(Sampling::portable, Sampling::native));
    const Texture texture = rig.texture(2, [](int x, int) { return x == 0 ? black : red; });
    const SamplerDescription smooth_up = {
        .minify = Filter::nearest, .mip = MipFilter::none, .wrap_u = Wrap::clamp};
    rig.expect(
        {show(rig, texture, smooth_up)},
        [](int x, int) { return mix(black, red, std::clamp((x - 1.5F) / 4, 0.0F, 1.0F)); }, 2 * step);

    // Two texels a pixel, sampled a quarter of the way from the red one to the black one.
    const Mapping shrunk = {{0.375F, 0}, {8, 0}, {0, 8}};
    rig.expect({show(rig, texture, {.minify = Filter::nearest, .mip = MipFilter::none}, shrunk)},
               everywhere(red));
    rig.expect({show(rig, texture, {.magnify = Filter::nearest, .mip = MipFilter::none}, shrunk)},
               everywhere(mix(red, black, 0.25F)), 2 * step);
}

TEST_CASE("portable sampling takes the level that the footprint calls for") {
    Rig rig;
    const Texture texture = numbered_levels(rig);
    for (const float texels : {0.5F, 1.0F, 1.3F, 3.0F, 4.0F, 11.0F, 200.0F}) {
        CAPTURE(texels);
        const float level = std::clamp(std::log2(texels), 0.0F, 6.0F);
        rig.expect({show(rig, texture, {}, minified(texels))}, everywhere(level_color(level)), 1.5F * step);
        rig.expect({show(rig, texture, nearest, minified(texels))},
                   everywhere(level_color(std::round(level))));
        rig.expect({show(rig, texture, {.mip = MipFilter::none}, minified(texels))},
                   everywhere(level_color(0)));
    }
    // Turned, with 3 and 4 texels a pixel along the axes: the length counts, not its larger part.
    rig.expect({show(rig, texture, {}, {{}, {3 / 8.0F, 4 / 8.0F}, {-4 / 8.0F, 3 / 8.0F}})},
               everywhere(level_color(std::log2(5.0F))), 1.5F * step);
}

TEST_CASE("native sampling takes the level within a quarter") {
    Rig rig(Sampling::native);
    const Texture texture = numbered_levels(rig);
    for (const float texels : {1.0F, 3.0F, 4.0F, 32.0F}) {
        rig.expect({show(rig, texture, {}, minified(texels))}, everywhere(level_color(std::log2(texels))),
                   8 * step);
    }
}

TEST_CASE("portable anisotropy averages along the long axis and stays sharp across it") {
    Rig rig;
    const Formula lines = [](int x, int y) {
        return from_bytes(x % 8 == 3 ? 240 : 0, y % 8 == 5 ? 240 : 0, 0);
    };
    const Texture texture = sharp_over_blue(rig, lines);
    const Mapping tall = {.across = {0.125F, 0}, .down = {0, 1}};
    const Mapping wide = {.across = {1, 0}, .down = {0, 0.125F}};
    rig.expect({show(rig, texture, {}, tall)}, everywhere(blue));
    rig.expect(
        {show(rig, texture, {.anisotropy = 8}, tall)},
        [](int x, int) { return from_bytes(x == 3 ? 240 : 0, 30, 0); }, 1.5F * step);
    rig.expect(
        {show(rig, texture, {.anisotropy = 8}, wide)},
        [](int, int y) { return from_bytes(30, y == 5 ? 240 : 0, 0); }, 1.5F * step);
    // Too few taps for the footprint: each must cover four texels.
    const Texture numbered = numbered_levels(rig);
    rig.expect({show(rig, numbered, {.anisotropy = 2}, tall)}, everywhere(level_color(2)), 1.5F * step);
}

TEST_CASE("portable anisotropy follows a diagonal footprint") {
    Rig rig;
    for (const int slope : {1, -1}) {
        const Texture texture =
            sharp_over_blue(rig, [&](int x, int y) { return (x - slope * y + 64) % 8 < 4 ? red : green; });
        // A pixel is 0.7 by 5.7 texels, and lies along the stripes. Each column moves one texel across them.
        const Mapping along = {
            {slope == 1 ? 0.0F : 1 / 64.0F, 0}, {1 / 16.0F, -slope / 16.0F}, {0.5F, slope * 0.5F}};
        rig.expect(
            {show(rig, texture, {.anisotropy = 8}, along)},
            [](int x, int) { return x == 1 ? red : (x == 5 ? green : anything); }, 1.5F * step);
    }
}

TEST_CASE("native anisotropy keeps a sharper level") {
    Rig rig(Sampling::native);
    const Texture texture = numbered_levels(rig);
    const Mapping tall = {.across = {0.125F, 0}, .down = {0, 1}};
    rig.expect({show(rig, texture, {}, tall)}, everywhere(level_color(3)), 8 * step);
    rig.expect({show(rig, texture, {.anisotropy = 8}, tall)}, everywhere(level_color(0)), 33 * step);
}

TEST_CASE("the device's mip bias moves every sampler") {
    Rig rig;
    const auto device = test::open_driver(rig.driver, {.mip_bias = 1});
    Rig biased(rig, *device);
    const Texture texture = numbered_levels(biased);
    biased.expect({show(biased, texture, {}, minified(4))}, everywhere(level_color(3)), 1.5F * step);
}

TEST_CASE("BC1, BC2 and BC3 decode to their palettes, in every level") {
    Rig rig(Sampling::native);
    // Red and blue in 5:6:5, and the indices 0 to 3 along each row.
    const base::Bytes four_colors = {0x00, 0xf8, 0x1f, 0x00, 0xe4, 0xe4, 0xe4, 0xe4};
    const base::Bytes three_colors = {0x1f, 0x00, 0x00, 0xf8, 0xe4, 0xe4, 0xe4, 0xe4};
    const std::array<Color, 4> palette = {red, blue, mix(red, blue, 1 / 3.0F), mix(red, blue, 2 / 3.0F)};
    const auto with_colors = [&](base::Bytes alpha) {
        alpha.insert(alpha.end(), four_colors.begin(), four_colors.end());
        return alpha;
    };
    struct Case {
        Format linear;
        Format srgb;
        base::Bytes block;
        std::array<Color, 4> columns;
        std::array<float, 4> row_alphas;
    };
    const Case cases[] = {
        {Format::bc1, Format::bc1_srgb, four_colors, palette, {1, 1, 1, 1}},
        {Format::bc1,
         Format::bc1_srgb,
         three_colors,
         {blue, red, mix(red, blue, 0.5F), nothing},
         {1, 1, 1, 1}},
        {Format::bc2,
         Format::bc2_srgb,
         with_colors({0, 0, 0x55, 0x55, 0xaa, 0xaa, 0xff, 0xff}),
         palette,
         {0, 1 / 3.0F, 2 / 3.0F, 1}},
        // Row n has the alpha index n.
        {Format::bc3,
         Format::bc3_srgb,
         with_colors({255, 0, 0x00, 0x90, 0x24, 0x92, 0xb4, 0x6d}),
         palette,
         {1, 0, 6 / 7.0F, 5 / 7.0F}},
    };
    for (const Case& test : cases) {
        for (const Format format : {test.linear, test.srgb}) {
            CAPTURE(format);
            // Levels of 8, 4 and 2 texels, in the second layer. Only the level in use holds the block.
            const Texture texture = rig.device.create_texture(
                {.format = format, .width = 8, .height = 8, .layers = 2, .levels = 3});
            for (std::uint32_t used = 0; used < 3; ++used) {
                for (std::uint32_t level = 0; level < 3; ++level) {
                    base::Bytes blocks(test.block.size() * (level == 0 ? 4 : 1));
                    rig.device.write({texture, 0, level}, blocks);
                    for (std::size_t i = 0; level == used && i < blocks.size(); ++i)
                        blocks[i] = test.block[i % test.block.size()];
                    rig.device.write({texture, 1, level}, blocks);
                }
                const auto repeats = static_cast<float>(1 << used);
                const int period = used == 2 ? 2 : 4;
                // Decoders may be off by 3% of the distance between the end points.
                rig.expect(
                    {show(rig, texture, nearest, {{0, 0, 1}, {repeats, 0}, {0, repeats}})},
                    [&](int x, int y) {
                        Color color = test.columns[x % period];
                        for (int i = 0; format == test.srgb && i < 3; ++i) {
                            color[i] = color[i] == 0 ? 0 : std::pow((color[i] + 0.055F) / 1.055F, 2.4F);
                        }
                        color[3] *= test.row_alphas[y % period];
                        return color;
                    },
                    0.035F);
            }
        }
    }
}

}  // namespace acrender::conformance
