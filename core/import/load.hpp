// Opens any file that a command takes as its SCENE.
#pragma once

#include "core/import/sources.hpp"
#include "core/scene/scene.hpp"

namespace acrender::importer {

// A scene file, or a .json, .gltf or .glb source, which is baked in memory. The scene is valid and has a
// checkpoint; anything else is exit 2.
scene::Scene load_scene(const base::Path& path, const ImportOptions& options = {});

}  // namespace acrender::importer
