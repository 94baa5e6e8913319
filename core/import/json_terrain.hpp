// Makes a terrain's points from the maps of a JSON scene.
#pragma once

#include "core/import/json_values.hpp"

namespace acrender::importer {

// From "heights", "heightRange", "layerMap" and "roadMap". Without "blocks", they set the size too.
void read_terrain_maps(scene::Terrain& terrain, JsonCursor json, ValueReader& reader);

}  // namespace acrender::importer
