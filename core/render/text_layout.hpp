// Lays UTF-8 text out in lines of glyphs.
#pragma once

#include <string_view>

#include "core/scene/shot.hpp"

namespace acrender::render {

struct PlacedGlyph {
    const scene::Glyph* glyph = nullptr;
    glm::vec2 corner = {};  // of its bitmap, in whole pixels from the top left of the text
};

// Lines break at line feeds, and at spaces (or else anywhere) to fit `width`, unless that is 0.
std::vector<PlacedGlyph> lay_out(std::string_view text, const scene::Font& font, float width,
                                 scene::TextAlign align);

}  // namespace acrender::render
