// Builds the models that a glTF's nodes show, with their meshes, materials and textures.
#pragma once

#include "core/import/gltf_nodes.hpp"
#include "core/scene/scene.hpp"

namespace acrender::importer::gltf {

// Fills the empty `target` with assets, and returns their instances. A file with nothing to draw is exit 2.
std::vector<scene::Instance> read_models(Document& document, const Nodes& nodes, scene::Scene& target);

}  // namespace acrender::importer::gltf
