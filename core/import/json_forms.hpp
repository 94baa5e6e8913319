// The keys of each kind of object in a JSON scene: the scene model's own, and the shorthands that people
// write instead of them. The reader and the JSON Schema both take them from here.
#pragma once

#include "core/scene/fields.hpp"

namespace acrender::importer {

inline constexpr int json_scene_version = 1;

// A key that is not a field of the model.
struct ExtraKey {
    std::string_view key = {};
    std::string_view doc = {};
    std::string_view schema = {};  // as JSON
    bool is_required = false;
};

// The way that people write a record whose fields are made at bake time. It applies unless the object has
// `plain_key`, as what `unpack` writes does.
struct Form {
    std::string_view record = {};
    std::string_view plain_key = {};
    std::vector<std::string_view> without = {};  // fields that it makes
    std::vector<ExtraKey> extras = {};
    bool takes_path = false;  // a string stands for {"file": ...}

    bool makes(std::string_view key) const;
};

// Null for a record that has none.
const Form* form_of(const scene::Type& type);

// What stands for a field of Kind::transform.
const std::vector<ExtraKey>& transform_keys();

// Calls one function or the other for each key of an object of this type. `form` may be null.
void for_each_key(const scene::Type& type, const Form* form,
                  const std::function<void(const scene::Field& field, const void* initial)>& on_field,
                  const std::function<void(const ExtraKey&)>& on_extra);

// The record that a flat field lays beside its owner's keys.
inline const scene::Type& flattened(const scene::Field& field) {
    return field.type->kind == scene::Kind::lazy ? *field.type->item : *field.type;
}

// Whether the record may be the path of a JSON file of its own.
bool may_be_included(const scene::Type& type);

}  // namespace acrender::importer
