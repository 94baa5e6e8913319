// A glTF's node trees, checked and flattened.
#pragma once

#include "core/import/gltf_accessors.hpp"
#include "core/scene/values.hpp"

namespace acrender::importer::gltf {

struct Nodes {
    std::vector<glm::dmat4> to_world = {};  // of every node in the file
    std::vector<std::uint32_t> shown = {};  // the default scene's, each before its children
};

// Without a default scene it takes the first, and without any scene, every node.
Nodes read_nodes(Document& document);

// Where the node's mesh is drawn: once, or as often as EXT_mesh_gpu_instancing says, which may not
// be more than `room`.
std::vector<scene::Transform> placements_of(const JsonCursor& node, const glm::dmat4& to_world,
                                            Accessors& accessors, std::size_t room);

inline constexpr std::size_t max_instances = 1'000'000;

}  // namespace acrender::importer::gltf
