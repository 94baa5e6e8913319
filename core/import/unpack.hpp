// Writes a scene as a JSON scene and asset files.
#pragma once

#include "core/base/files.hpp"
#include "core/scene/scene.hpp"

namespace acrender::importer {

// Baking the result gives the same scene. `folder` must be empty or absent; the JSON scene, whose path
// this returns, is written last.
base::Path unpack(const scene::Scene& scene, const base::Path& folder);

}  // namespace acrender::importer
