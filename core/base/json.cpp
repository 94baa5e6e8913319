#include "core/base/json.hpp"

#include <nlohmann/json.hpp>

namespace acrender::base {

std::string json_text(const Json& value) { return value.dump(2, ' ', false, Json::error_handler_t::replace); }

void write_json(const Path& path, const Json& value) { write_file(path, json_text(value) + '\n'); }

}  // namespace acrender::base
