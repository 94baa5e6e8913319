// Numbers every (mesh, material) pair of a scene as a batch. Opaque things are drawn in that order,
// which groups pipelines and textures and depends on the scene alone.
#pragma once

#include "core/render/gpu_records.hpp"
#include "core/render/mesh_arena.hpp"
#include "core/render/texture_store.hpp"

namespace acrender::render {

struct Batch {
    MeshArena::Key mesh = 0;
    const scene::Material* material = nullptr;
    std::string label = {};
    std::uint32_t features = 0;  // shader_alpha_test and shader_emissive_texture
    bool blended = false;
    rhi::Cull cull = rhi::Cull::back;
    rhi::FrontFace front_face = rhi::FrontFace::counter_clockwise;

    // These hold while the batch is loaded.
    BatchRecord record = {};
    rhi::IndexedDraw draw = {};
    rhi::DrawTextures textures = {};
};

class Catalog {
public:
    Catalog(const scene::Scene& scene, const TextureStore& textures);

    std::size_t size() const { return batches_.size(); }
    const Batch& operator[](std::uint32_t batch) const { return batches_[batch]; }

    std::uint32_t batch_of(scene::Ref<scene::Model> model, std::size_t part, bool mirrored) const {
        return order_[first_part_[model.index] + 2 * part + (mirrored ? 1 : 0)];
    }
    // A square of side 1 that faces +z.
    std::uint32_t billboard_of(scene::Ref<scene::Material> material) const {
        return order_[material ? material.index + 1 : 0];
    }

    const scene::Material& material_of(scene::Ref<scene::Material> material) const;
    MeshData read_mesh(MeshArena::Key mesh) const;

    // Notes where a batch's mesh and textures now are.
    void locate(std::uint32_t batch, const MeshArena& arena, const TextureStore& textures);

private:
    const scene::Scene& scene_;
    std::vector<Batch> batches_;
    std::vector<std::uint32_t> order_;  // the billboards, then each part and its mirror image
    std::vector<std::size_t> first_part_;
};

}  // namespace acrender::render
