// A scene's assets on one device, which all renderers share.
#pragma once

#include "core/render/catalog.hpp"
#include "core/render/features.hpp"
#include "core/render/instance_store.hpp"
#include "core/render/subject.hpp"

namespace acrender::render {

struct Assets {
    Assets(rhi::Device& gpu, const scene::Scene& source, const RenderOptions& options)
        : device(gpu),
          scene(source),
          features(options.disabled),
          arena(gpu, options.arena_budget),
          textures(gpu, source, 2 * options.arena_budget),
          catalog(gpu, source, textures),
          instances(gpu) {}

    rhi::Device& device;
    const scene::Scene& scene;
    const Features features;
    MeshArena arena;
    TextureStore textures;
    Catalog catalog;
    InstanceStore instances;
};

}  // namespace acrender::render
