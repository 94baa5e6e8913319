// Checks everything that renderers trust. A fault is exit 2, and is named by its JSON path after `where`.
#pragma once

#include <string_view>
#include <unordered_set>

#include "core/scene/fields.hpp"

namespace acrender::scene {

// The whole scene, with every lazy value.
void validate(const Scene& scene, std::string_view where);

// The same for the latest additions to a scene, whose references point into `assets`.
void validate_additions(const Scene& more, const Scene& assets, std::string_view where);

// Checks the scene apart from its lazy values, and makes each of those check itself as it loads.
void validate_on_load(Scene& scene, std::string_view where);

// One record, apart from its lazy values. Its references point into `assets`, which is valid.
void validate_record(const Type& type, const void* record, const Scene& assets, std::string_view where);

// Keeps two checkpoints from sharing a PNG.
class CheckpointNames {
public:
    void refuse_taken(std::string_view name, std::string_view where) const;
    void add(std::string_view name);

private:
    std::unordered_set<std::string> folded_;
};

}  // namespace acrender::scene
