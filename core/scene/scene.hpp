// A scene: shared assets, and checkpoints that each describe one frame.
//
// Renderers trust a scene. Whatever makes one has validated it, and a Lazy value that comes from a
// file is validated as it loads.
#pragma once

#include "core/scene/shot.hpp"

namespace acrender::scene {

struct Checkpoint {
    std::string name = {};
    std::uint32_t width = 1280;
    std::uint32_t height = 720;
    bool blank = false;  // a frame of one colour is meant
    Lazy<Shot> shot = {};
};

struct Scene {
    std::vector<Texture> textures = {};
    std::vector<Material> materials = {};
    std::vector<Mesh> meshes = {};
    std::vector<Model> models = {};
    std::vector<Font> fonts = {};
    std::vector<Terrain> terrains = {};
    std::vector<Sky> skies = {};
    std::vector<Group> groups = {};
    std::vector<Interior> interiors = {};
    std::vector<Checkpoint> checkpoints = {};
};

}  // namespace acrender::scene
