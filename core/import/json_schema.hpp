// The JSON Schema of JSON scenes, which schemas/scene.schema.json is a copy of.
#pragma once

#include <string>

namespace acrender::importer {

std::string scene_schema();

}  // namespace acrender::importer
