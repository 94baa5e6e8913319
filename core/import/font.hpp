// Rasterises a TrueType or OpenType font into a glyph atlas.
#pragma once

#include <span>
#include <string_view>

#include "core/scene/assets.hpp"

namespace acrender::importer {

struct BakedFont {
    scene::Font font = {};  // the caller stores `atlas` and points font.atlas at it
    scene::Texture atlas = {};
};

// `size` is in pixels to the em, 4 to 512. Code points may repeat and come in any order; those that the
// font lacks are left out, and the missing-glyph box is always there. Failures are exit 2, under `name`.
BakedFont bake_font(base::ByteView file, std::string_view name, float size,
                    std::span<const std::uint32_t> code_points);

}  // namespace acrender::importer
