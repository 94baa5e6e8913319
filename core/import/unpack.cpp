#include "core/import/unpack.hpp"

#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/parallel.hpp"
#include "core/image/png.hpp"
#include "core/import/json_forms.hpp"
#include "core/import/textures.hpp"

namespace acrender::importer {

namespace {

using base::format;
using scene::Field;
using scene::Kind;
using scene::List;
using scene::Type;
using Lines = std::vector<std::string>;

constexpr std::size_t line_width = 100;
constexpr std::size_t most_inline_bytes = 16'384;  // a longer checkpoint, group or interior gets its own file

std::string text_of(std::string_view text) { return base::json_text(base::Json(text)); }
std::string member(std::string_view key, const std::string& value) { return text_of(key) + ": " + value; }

// The shortest text that reads back as the same float.
std::string text_of(float number) {
    return number == 0 && std::signbit(number) ? "-0.0" : format("{}", number);
}

std::string bracketed(std::string_view brackets, const Lines& items, std::size_t width = line_width) {
    std::size_t length = 0;
    for (const std::string& item : items) length += item.size() + 2;
    const bool tall = length > width;
    std::string text(1, brackets.front());
    for (const std::string& item : items) {
        if (text.size() > 1) text += tall ? "," : ", ";
        if (tall) text += "\n  ";
        for (const char letter : item) {
            text += letter;
            if (letter == '\n') text += "  ";
        }
    }
    return text + (tall ? "\n" : "") + brackets.back();
}

template <class Number>
std::string numbers(const void* values, std::size_t count) {
    Lines items;
    for (const Number number : std::span(static_cast<const Number*>(values), count)) {
        if constexpr (std::is_same_v<Number, float>) {
            items.push_back(text_of(number));
        } else {
            items.push_back(std::to_string(number));
        }
    }
    return count == 1 ? items.front() : bracketed("[]", items, std::string::npos);
}

void add_transform(Lines& members, const scene::Transform& transform) {
    static const scene::Transform identity(1);
    const auto same = [&](std::size_t floats) {
        return std::ranges::equal(base::bytes_of(std::span(&transform[0].x, floats)),
                                  base::bytes_of(std::span(&identity[0].x, floats)));
    };
    if (!same(12))
        members.push_back(same(9) ? member("position", numbers<float>(&transform[3], 3))
                                  : member("matrix", numbers<float>(&transform, 12)));
}

// A name as part of a file's.
std::string stem_of(std::size_t position, std::string_view name) {
    std::string stem = std::to_string(position) + "-";
    for (const char letter : name.substr(name.rfind('/') + 1, 40))
        stem += std::isalnum(letter, std::locale::classic()) ? letter : '_';
    return stem;
}

// The PNG of a texture whose mip chain a bake would make again; otherwise nothing.
base::Bytes png_of(const scene::Texture& texture) {
    if (texture.format != scene::TextureFormat::rgba8 ||
        std::uint64_t{texture.width} * texture.height > max_texture_pixels)
        return {};
    const std::shared_ptr<const base::Bytes> texels = texture.texels.load();
    const image::ImageView top{
        texture.width, texture.height,
        base::ByteView(*texels).first(std::size_t{4} * texture.width * texture.height)};
    const TextureOptions options{.srgb = texture.srgb, .mips = texture.mip != scene::MipFilter::none};
    return *make_texture(top, texture.name, options).texels.load() == *texels ? image::encode_png(top)
                                                                              : base::Bytes();
}

class Unpacker {
public:
    Unpacker(const scene::Scene& scene, base::Path folder) : scene_(scene), folder_(std::move(folder)) {}

    std::string scene_text() {
        write_pngs();
        Lines members = {member("schemaVersion", std::to_string(json_scene_version))};
        add_fields(members, scene::type_of<scene::Scene>(), nullptr, &scene_, "");
        return bracketed("{}", members, 0) + "\n";
    }

private:
    void write_pngs() {
        pngs_.resize(scene_.textures.size());
        base::parallel_for(pngs_.size(), [&](std::size_t i) {
            const base::Bytes png = png_of(scene_.textures[i]);
            if (png.empty()) return;
            pngs_[i] = format("textures/{}.png", stem_of(i, scene_.textures[i].name));
            base::write_file(folder_ / pngs_[i], png);
        });
    }

    // Adds what differs from the defaults. `key` is the record's own, which stands for its name.
    void add_fields(Lines& members, const Type& type, const Form* form, const void* record,
                    std::string_view key) {
        for (const Field& field : type.fields) {
            const Type& kind = *field.type;
            const void* const value = field.in(record);
            if (form != nullptr && form->makes(field.key)) continue;
            if (field.is_flat) {
                const std::shared_ptr<const void> held = kind.load == nullptr ? nullptr : kind.load(value);
                add_fields(members, flattened(field), nullptr, held ? held.get() : value, "");
            } else if (kind.kind == Kind::transform) {
                add_transform(members, *static_cast<const scene::Transform*>(value));
            } else if (!is_default(field, type, record, key)) {
                const std::string text = value_text(field, kind, value);
                if (text != "{}" || kind.kind != Kind::record || field.is_required)
                    members.push_back(member(field.key, text));
            }
        }
    }

    static bool is_default(const Field& field, const Type& owner, const void* record, std::string_view key) {
        const Type& type = *field.type;
        const void* const value = field.in(record);
        if (type.is_plain()) return std::memcmp(value, field.in(owner.initial), type.size) == 0;
        if (type.kind == Kind::text)
            return *static_cast<const std::string*>(value) == (field.key == "name" ? key : "");
        // An empty "parts" is what tells a model's form.
        return type.count != nullptr && type.count(value) == 0 && field.key != "parts";
    }

    std::string value_text(const Field& field, const Type& type, const void* value) {
        switch (type.kind) {
            case Kind::boolean:
                return *static_cast<const bool*>(value) ? "true" : "false";
            case Kind::choice:
                return text_of(type.choices[*static_cast<const std::uint8_t*>(value)]);
            case Kind::whole:
                return numbers<std::uint32_t>(value, type.components);
            case Kind::integer:
                return numbers<std::int32_t>(value, type.components);
            case Kind::number:
                return numbers<float>(value, type.components);
            case Kind::ref:
                return text_of(keys_[type.target][*static_cast<const std::uint32_t*>(value)]);
            case Kind::text:
                return text_of(*static_cast<const std::string*>(value));
            case Kind::optional:
                return value_text(field, *type.item, type.items(value));
            case Kind::list:
                return list_text(field, type, value);
            case Kind::blob:
                return file_text(".raw", *std::static_pointer_cast<const base::Bytes>(type.load(value)));
            default:
                return record_text(type, value, "");
        }
    }

    std::string record_text(const Type& type, const void* record, std::string_view key) {
        Lines members;
        const Form* form = nullptr;
        if (&type == &scene::type_of<scene::Texture>()) {
            const std::string& png =
                pngs_[static_cast<const scene::Texture*>(record) - scene_.textures.data()];
            if (!png.empty()) members.push_back(member("file", text_of(png)));
            if (!png.empty()) form = form_of(type);
        }
        add_fields(members, type, form, record, key);
        const std::string text = bracketed("{}", members, type.in_columns ? std::string::npos : line_width);
        return may_be_included(type) && text.size() > most_inline_bytes
                   ? file_text(".json", base::bytes_of(text + "\n"))
                   : text;
    }

    // Writes a file for the current item of one of the scene's lists.
    std::string file_text(std::string_view extension, base::ByteView bytes) const {
        const std::string path = stem_ + std::string(extension);
        base::write_file(folder_ / path, bytes);
        return text_of(path);
    }

    std::string list_text(const Field& field, const Type& type, const void* list) {
        const Type& item_type = *type.item;
        const bool of_scene = list == field.in(&scene_);
        Lines items;
        Lines keys;
        std::set<std::string> taken;
        for (std::size_t i = 0; i < type.count(list); ++i) {
            const void* const item = type.items(list) + i * item_type.size;
            if (of_scene) stem_ = format("{}/{}", field.key, stem_of(i, scene::name_of(item)));
            if (!field.is_keyed) {
                items.push_back(value_text(field, item_type, item));
                continue;
            }
            // Names may be empty or repeated, or not UTF-8; keys may not.
            std::string key =
                scene::name_of(item).empty() ? format("{} {}", item_type.name, i) : scene::name_of(item);
            while (!taken.insert(text_of(key)).second) key += format(" {}", i);
            items.push_back(member(key, record_text(item_type, item, key)));
            keys.push_back(std::move(key));
        }
        if (field.is_keyed) keys_[field.defines] = std::move(keys);
        return bracketed(field.is_keyed ? "{}" : "[]", items);
    }

    const scene::Scene& scene_;
    base::Path folder_;
    Lines pngs_;
    std::map<List, Lines> keys_;  // each list is written before whatever refers to it
    std::string stem_;
};

}  // namespace

base::Path unpack(const scene::Scene& scene, const base::Path& folder) {
    std::error_code error;
    if (exists(folder, error) && !(is_directory(folder, error) && is_empty(folder, error)))
        base::fail_input("{}: is not an empty folder. Unpack into a new one, so that nothing is overwritten.",
                         folder);
    base::Path path = folder / "scene.json";
    base::write_file(path, Unpacker(scene, folder).scene_text());
    return path;
}

}  // namespace acrender::importer
