// One terrain on the device: its textures, and the landblocks that are streamed in round the camera.
#pragma once

#include "core/render/heightfield.hpp"
#include "core/render/lights.hpp"
#include "core/render/texture_store.hpp"

namespace acrender::render {

class Landscape {
public:
    static constexpr std::uint32_t cells_in_block = scene::landblock_cells * scene::landblock_cells;
    using BlockLights = std::array<LightSet, cells_in_block>;

    struct Block {
        std::uint32_t number = 0;
        bool far = false;
        MeshArena::Key key = 0;
        scene::Box box = {};
        const BlockLights* lights = nullptr;  // none where no light reaches
        rhi::IndexedDraw draw = {};
    };

    Landscape(rhi::Device& device, const scene::Scene& scene, scene::Ref<scene::Terrain> terrain,
              const TextureStore& textures);

    scene::Ref<scene::Terrain> reference() const { return reference_; }
    const Heightfield& field() const { return field_; }

    // Picks the landblocks within `reach`, nearest first, and each one's tier and lights.
    void stream(vec3 eye, float reach, const LightTable& lights, LightRange outdoor,
                const Features& features);
    void locate(const MeshArena& arena, std::uint32_t anisotropy);
    std::span<const Block> blocks() const { return blocks_; }

    static bool owns(MeshArena::Key key) { return key >> 63 != 0; }
    MeshData read_mesh(MeshArena::Key key, const Features& features) const;

    // The layers, then the road, then the water.
    rhi::SlotHandle array() const { return slot_; }
    std::string name_of(std::uint32_t landblock) const;

private:
    rhi::Device& device_;
    scene::Ref<scene::Terrain> reference_;
    Heightfield field_;
    rhi::Texture array_;
    rhi::Sampler sampler_;
    rhi::TextureSlot slot_;
    std::uint32_t anisotropy_ = 0;
    std::vector<Block> blocks_;
    std::optional<std::uint64_t> lit_by_;
    std::unordered_map<std::uint32_t, std::unique_ptr<BlockLights>> lights_;
};

}  // namespace acrender::render
