#include "core/render/text_layout.hpp"

#include <algorithm>
#include <cmath>

#include "core/scene/rules.hpp"

namespace acrender::render {

namespace {

const scene::Glyph* find_glyph(const scene::Font& font, std::uint32_t code_point) {
    const auto found =
        std::partition_point(font.glyphs.begin(), font.glyphs.end(),
                             [&](const scene::Glyph& glyph) { return glyph.code_point < code_point; });
    if (found != font.glyphs.end() && found->code_point == code_point) return &*found;
    return code_point == 0 ? nullptr : find_glyph(font, 0);
}

float kerning(const scene::Font& font, std::uint32_t first, std::uint32_t second) {
    const auto found =
        std::partition_point(font.kerning.begin(), font.kerning.end(), [&](const scene::KerningPair& pair) {
            return std::pair(pair.first, pair.second) < std::pair(first, second);
        });
    return found != font.kerning.end() && found->first == first && found->second == second ? found->offset
                                                                                           : 0;
}

struct Line {
    std::vector<PlacedGlyph> glyphs = {};  // with the pen's position in `corner`
    float width = 0;
    std::size_t consumed = 0;
};

Line first_line(std::u32string_view text, const scene::Font& font, float most) {
    Line line;
    struct {
        std::size_t glyphs = 0;
        float width = 0;
        std::size_t consumed = 0;
    } last_space;
    float pen = 0;
    for (char32_t previous = 0; line.consumed < text.size(); previous = text[line.consumed++]) {
        const char32_t letter = text[line.consumed];
        if (letter == U'\n') {
            ++line.consumed;
            break;
        }
        const bool space = letter == U' ' || letter == U'\t';
        const scene::Glyph* glyph = letter == U'\r' ? nullptr : find_glyph(font, space ? U' ' : letter);
        if (!glyph) continue;
        pen += kerning(font, previous, letter);
        if (space) {
            if (!line.glyphs.empty()) last_space = {line.glyphs.size(), line.width, line.consumed + 1};
        } else if (most > 0 && pen + glyph->advance > most && !line.glyphs.empty()) {
            if (last_space.consumed == 0) break;
            line.glyphs.resize(last_space.glyphs);
            line.width = last_space.width;
            line.consumed = last_space.consumed;
            break;
        } else {
            line.glyphs.push_back({glyph, {pen, 0}});
            line.width = pen + glyph->advance;
        }
        pen += glyph->advance;
    }
    return line;
}

}  // namespace

std::vector<PlacedGlyph> lay_out(std::string_view text, const scene::Font& font, float width,
                                 scene::TextAlign align) {
    const std::u32string letters = scene::code_points(text).value_or(U"");
    const float share = align == scene::TextAlign::left ? 0 : align == scene::TextAlign::center ? 0.5F : 1;
    std::vector<PlacedGlyph> placed;
    float baseline = font.ascent;
    for (std::u32string_view rest = letters; !rest.empty();) {
        const Line line = first_line(rest, font, width);
        for (const auto& [glyph, pen] : line.glyphs) {
            const glm::vec2 origin = {std::floor(pen.x + (width - line.width) * share + 0.5F),
                                      std::floor(baseline + 0.5F)};
            placed.push_back({glyph, origin + glm::vec2(glyph->left, glyph->top)});
        }
        rest.remove_prefix(line.consumed);
        baseline += font.line_height;
    }
    return placed;
}

}  // namespace acrender::render
