#include "core/import/font.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.hpp"
#include "core/import/textures.hpp"

namespace acrender::importer {
namespace {

constexpr std::uint32_t border = 2;
constexpr std::uint32_t max_atlas_side = 8192;
constexpr std::uint32_t max_glyph_ems = 32;
// FreeType answers for one pair at a time, so the cost is the square of this.
constexpr std::size_t max_kerned_glyphs = 2048;

// Glyphs are unhinted: hinting differs between releases of FreeType, and runs code from the font.
class Face {
public:
    Face(base::ByteView file, std::string_view name, float size)
        : name_(name),
          largest_glyph_(std::min(static_cast<std::uint32_t>(size) * max_glyph_ems, max_atlas_side / 2)) {
        FT_Library library = nullptr;
        if (FT_Init_FreeType(&library) != 0) base::fail_run("{}: FreeType could not be started.", name);
        library_.reset(library);
        check(FT_New_Memory_Face(library, file.data(), static_cast<FT_Long>(file.size()), 0, &face_) == 0 &&
                  FT_IS_SFNT(face_) && FT_IS_SCALABLE(face_) && face_->units_per_EM > 0,
              "is not a TrueType or OpenType font with outlines");
        check(FT_Select_Charmap(face_, FT_ENCODING_UNICODE) == 0, "has no Unicode character map");
        FT_Size_RequestRec request = {FT_SIZE_REQUEST_TYPE_NOMINAL, 0, std::lround(size * 64), 0, 0};
        check(FT_Request_Size(face_, &request) == 0, "cannot be scaled");
        scale_ = size / static_cast<float>(face_->units_per_EM);
    }

    float ascent() const { return std::round(face_->ascender * scale_); }
    float line_height() const { return std::max(std::round(face_->height * scale_), 1.0F); }
    bool has_kerning() const { return FT_HAS_KERNING(face_); }
    FT_UInt index_of(std::uint32_t code_point) const {
        return code_point == 0 ? 0 : FT_Get_Char_Index(face_, code_point);
    }

    float kerning(FT_UInt first, FT_UInt second) const {
        FT_Vector offset = {};
        check(FT_Get_Kerning(face_, first, second, FT_KERNING_UNSCALED, &offset) == 0, "has damaged kerning");
        return static_cast<float>(offset.x) * scale_;
    }

    scene::Glyph measure(std::uint32_t code_point) {
        const FT_GlyphSlotRec& slot = load(code_point);
        const bool empty = slot.bitmap.width == 0 || slot.bitmap.rows == 0;
        return {.code_point = code_point,
                .width = empty ? 0 : slot.bitmap.width,
                .height = empty ? 0 : slot.bitmap.rows,
                .left = slot.bitmap_left,
                .top = -slot.bitmap_top,
                .advance = static_cast<float>(slot.linearHoriAdvance) / 65536};
    }

    void draw(const scene::Glyph& glyph, image::Image& atlas) {
        if (glyph.width == 0) return;
        const FT_Bitmap& bitmap = load(glyph.code_point).bitmap;
        check(FT_Render_Glyph(face_->glyph, FT_RENDER_MODE_NORMAL) == 0 && bitmap.width == glyph.width &&
                  bitmap.rows == glyph.height,
              "has a damaged glyph");
        for (std::size_t y = 0; y < glyph.height; ++y) {
            std::uint8_t* row = &atlas.pixels[((glyph.y + y) * atlas.width + glyph.x) * 4];
            for (std::size_t x = 0; x < glyph.width; ++x)
                row[x * 4 + 3] = bitmap.buffer[y * bitmap.pitch + x];
        }
    }

private:
    void check(bool sound, std::string_view cause) const {
        if (!sound) base::fail_input("{}: {}. Use another font file.", name_, cause);
    }

    const FT_GlyphSlotRec& load(std::uint32_t code_point) {
        const FT_Error error =
            FT_Load_Glyph(face_, index_of(code_point), FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP);
        const FT_GlyphSlotRec& slot = *face_->glyph;
        check(error == 0 && slot.format == FT_GLYPH_FORMAT_OUTLINE &&
                  std::max(slot.bitmap.width, slot.bitmap.rows) <= largest_glyph_,
              base::format("has a damaged glyph for U+{:04X}", code_point));
        return slot;
    }

    std::string_view name_;
    std::uint32_t largest_glyph_;
    std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> library_ = {nullptr, FT_Done_FreeType};
    FT_Face face_ = nullptr;  // the library owns it
    float scale_ = 1;
};

// Places the glyphs on shelves, the tallest first, and returns the height that they take.
std::uint64_t pack(std::vector<scene::Glyph>& glyphs, std::uint32_t width) {
    std::vector<std::size_t> order(glyphs.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return glyphs[a].height > glyphs[b].height; });
    std::uint32_t x = border;
    std::uint64_t shelf = border;
    std::uint64_t bottom = border;
    for (const std::size_t index : order) {
        scene::Glyph& glyph = glyphs[index];
        if (glyph.width == 0) continue;
        if (x + glyph.width + border > width) {
            x = border;
            shelf = bottom;
        }
        glyph.x = x;
        glyph.y = shelf;
        x += glyph.width + border;
        bottom = std::max(bottom, shelf + glyph.height + border);
    }
    return bottom;
}

image::Image clear_atlas_for(std::vector<scene::Glyph>& glyphs, std::string_view name) {
    std::uint32_t widest = 0;
    for (const scene::Glyph& glyph : glyphs) widest = std::max(widest, glyph.width + 2 * border);
    for (std::uint32_t width = 64; width <= max_atlas_side; width *= 2) {
        const std::uint64_t height = pack(glyphs, width);
        if (widest > width || height > width) continue;
        image::Image atlas = {width, static_cast<std::uint32_t>(height),
                              base::Bytes(width * height * 4, 255)};
        for (std::size_t alpha = 3; alpha < atlas.pixels.size(); alpha += 4) atlas.pixels[alpha] = 0;
        return atlas;
    }
    base::fail_input(
        "{}: {} glyphs do not fit an atlas of {} pixels a side. Use a smaller size or fewer characters.",
        name, glyphs.size(), max_atlas_side);
}

std::vector<scene::KerningPair> kerning_of(const Face& face, std::span<const scene::Glyph> glyphs) {
    if (!face.has_kerning()) return {};
    std::vector<FT_UInt> indices;
    for (const scene::Glyph& glyph : glyphs.first(std::min(glyphs.size(), max_kerned_glyphs))) {
        indices.push_back(face.index_of(glyph.code_point));
    }
    std::vector<scene::KerningPair> pairs;
    for (std::size_t first = 0; first < indices.size(); ++first) {
        for (std::size_t second = 0; second < indices.size(); ++second) {
            const float offset = face.kerning(indices[first], indices[second]);
            if (offset != 0) pairs.push_back({glyphs[first].code_point, glyphs[second].code_point, offset});
        }
    }
    return pairs;
}

}  // namespace

BakedFont bake_font(base::ByteView file, std::string_view name, float size,
                    std::span<const std::uint32_t> code_points) {
    if (!(size >= 4 && size <= 512)) base::fail_input("{}: the size is {}. Use 4 to 512 pixels.", name, size);
    Face face(file, name, size);
    std::vector<std::uint32_t> wanted(code_points.begin(), code_points.end());
    wanted.push_back(0);
    std::sort(wanted.begin(), wanted.end());
    wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());

    scene::Font font = {
        .name = std::string(name), .size = size, .ascent = face.ascent(), .line_height = face.line_height()};
    for (const std::uint32_t code_point : wanted) {
        if (code_point == 0 || face.index_of(code_point) != 0)
            font.glyphs.push_back(face.measure(code_point));
    }
    image::Image pixels = clear_atlas_for(font.glyphs, name);
    for (const scene::Glyph& glyph : font.glyphs) face.draw(glyph, pixels);
    font.kerning = kerning_of(face, font.glyphs);

    scene::Texture atlas = make_texture(pixels, name, {.mips = false});
    atlas.wrap_u = atlas.wrap_v = scene::Wrap::clamp;
    return {std::move(font), std::move(atlas)};
}

}  // namespace acrender::importer
