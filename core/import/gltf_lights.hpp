// Lights a glTF: with its KHR_lights_punctual lights, or from the camera's side.
#pragma once

#include "core/import/gltf_cameras.hpp"

namespace acrender::importer::gltf {

// Exposed so that a typical instance is not burnt out.
std::vector<scene::Light> read_lights(Document& document, const Nodes& nodes, const scene::Scene& assets,
                                      std::span<const scene::Instance> instances);

// A little ambient light beside the file's own lights; without any, a sun over the camera's left shoulder.
scene::Lighting lighting_for(const scene::Camera& camera, bool has_lights);

}  // namespace acrender::importer::gltf
