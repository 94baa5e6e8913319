// Makes a glTF's checkpoints: where each camera stands and what it is called.
#pragma once

#include "core/import/gltf_nodes.hpp"
#include "core/scene/scene.hpp"

namespace acrender::importer::gltf {

struct View {
    std::string name = {};  // unique, and safe as a file name
    scene::Camera camera = {};
};

// One for each camera node or, without any, one that frames `instances`.
std::vector<View> read_views(Document& document, const Nodes& nodes, const scene::Scene& assets,
                             std::span<const scene::Instance> instances);

struct Sphere {
    glm::dvec3 center = {};
    double radius = 0;
};

// Round the box that holds `instances`.
Sphere sphere_round(const scene::Scene& assets, std::span<const scene::Instance> instances);

// The unit vector along which a node's camera looks or its light shines: its -z.
glm::dvec3 forward_of(const JsonCursor& node, const glm::dmat4& to_world);

}  // namespace acrender::importer::gltf
