#include "core/import/font.hpp"

#include <numeric>

#include "core/image/image.hpp"
#include "core/image/png_file.hpp"
#include "tests/support/mutations.hpp"

using namespace acrender;
using Catch::Contains;

namespace {

const base::Bytes& dejavu() {
    static const base::Bytes file = base::read_file("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf");
    return file;
}

importer::BakedFont bake(float size, const std::vector<std::uint32_t>& code_points) {
    return importer::bake_font(dejavu(), "DejaVu", size, code_points);
}

}  // namespace

// The font has 2,048 units to the em, so at 256 pixels a pixel is 8 units.
TEST_CASE("metrics and kerning are the font's own, scaled") {
    const scene::Font font = bake(256, {'V', 'A', 'I', ' ', 'A', 0x4e2d}).font;
    std::vector<std::uint32_t> found;
    found.reserve(font.glyphs.size());
    for (const scene::Glyph& glyph : font.glyphs) found.push_back(glyph.code_point);
    REQUIRE(found == std::vector<std::uint32_t>{0, ' ', 'A', 'I', 'V'});
    CHECK(font.ascent == Approx(1901 / 8.0).margin(0.5));
    CHECK(font.line_height == (1901 + 483) / 8.0F);
    CHECK(font.glyphs[0].width > 0);
    CHECK(font.glyphs[1].width == 0);
    CHECK(font.glyphs[1].advance == Approx(651 / 8.0));
    CHECK(font.glyphs[2].advance == Approx(1401 / 8.0));
    CHECK(font.glyphs[3].left == 201 / 8);
    CHECK(font.glyphs[3].top == -(1493 + 7) / 8);
    CHECK(std::any_of(font.kerning.begin(), font.kerning.end(), [](const scene::KerningPair& pair) {
        return pair.first == 'A' && pair.second == 'V' && pair.offset == -131 / 8.0F;
    }));
}

TEST_CASE("the atlas is white, holds each glyph's coverage, and is clear round it") {
    std::vector<std::uint32_t> ascii(95);
    std::iota(ascii.begin(), ascii.end(), ' ');
    const importer::BakedFont baked = bake(32, ascii);
    const auto texels = baked.atlas.texels.load();
    const image::ImageView atlas = {baked.atlas.width, baked.atlas.height, *texels};
    const auto coverage = [&](const scene::Glyph& glyph, std::uint32_t margin) {
        double sum = 0;
        for (std::uint32_t y = glyph.y - margin; y < glyph.y + glyph.height + margin; ++y) {
            for (std::uint32_t x = glyph.x - margin; x < glyph.x + glyph.width + margin; ++x)
                sum += atlas.at(x, y)[3];
        }
        return sum / 255;
    };
    for (const scene::Glyph& glyph : baked.font.glyphs) {
        if (glyph.width > 0) REQUIRE(coverage(glyph, 2) == coverage(glyph, 0));
    }
    // "I" is a bar of 202 by 1,493 units.
    CHECK(coverage(baked.font.glyphs['I' - ' ' + 1], 0) == Approx(202.0 * 1493 / 64 / 64).epsilon(0.02));
    CHECK(atlas.at(0, 0) == image::Rgba{255, 255, 255, 0});
    std::reverse(ascii.begin(), ascii.end());
    CHECK((*bake(32, ascii).atlas.texels.load() == *texels));
}

TEST_CASE("a bad size, a file that is no font and too many glyphs are refused") {
    CHECK_THAT(test::error_of([] { bake(0, {}); }).what(), Contains("4 to 512"));
    CHECK_THAT(test::error_of([] { importer::bake_font(base::Bytes(64, 'x'), "a.ttf", 16, {}); }).what(),
               Contains("a.ttf: is not a TrueType"));
    std::vector<std::uint32_t> many(2000);
    std::iota(many.begin(), many.end(), 0);
    CHECK_THAT(test::error_of([&] { bake(512, many); }).what(), Contains("do not fit"));
}

TEST_CASE("glyphs that dwarf the em are damage, and are not drawn") {
    base::Bytes font = dejavu();
    const std::size_t entry = base::text_of(font).find("head");
    const std::size_t units_per_em = image::big_endian(base::ByteView(font).subspan(entry + 8)) + 18;
    font[units_per_em] = 0;
    font[units_per_em + 1] = 16;
    const auto bake_it = [&] { importer::bake_font(font, "a.ttf", 16, std::array<std::uint32_t, 1>{'A'}); };
    CHECK_THAT(test::error_of(bake_it).what(), Contains("damaged glyph"));
}

TEST_CASE("a damaged font gives glyphs inside their atlas or is refused") {
    test::check_mutations(dejavu(), "a.ttf", [](base::ByteView damaged) {
        const auto baked =
            importer::bake_font(damaged, "a.ttf", 16, std::array<std::uint32_t, 3>{'A', 'g', 0xe9});
        for (const scene::Glyph& glyph : baked.font.glyphs) {
            REQUIRE(glyph.x + glyph.width <= baked.atlas.width);
            REQUIRE(glyph.y + glyph.height <= baked.atlas.height);
        }
    });
}
