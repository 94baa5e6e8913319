// JSON for output. To build a value, include <nlohmann/json.hpp> in the .cpp file.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "core/base/files.hpp"

namespace acrender::base {

// Keeps keys in the order in which they were added.
using Json = nlohmann::ordered_json;

// Indented, with no final line break. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value);

// Atomic, like write_file().
void write_json(const Path& path, const Json& value);

}  // namespace acrender::base
