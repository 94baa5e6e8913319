#include "core/render/catalog.hpp"

#include <algorithm>
#include <tuple>

namespace acrender::render {

namespace {

const scene::Material default_material = {.name = "default"};

MeshData billboard_mesh() {
    auto bytes = std::make_shared<base::Bytes>();
    const auto append = [&](base::ByteView more) { bytes->insert(bytes->end(), more.begin(), more.end()); };
    for (const vec2 uv : {vec2(0, 1), vec2(1, 1), vec2(1, 0), vec2(0, 0)}) {
        append(base::bytes_of(std::array{scene::Vertex{.position = {uv.x - 0.5F, 0.5F - uv.y, 0},
                                                       .normal = {0, 0, 32767, 0},
                                                       .uv = uv,
                                                       .emissive_uv = uv}}));
    }
    append(base::bytes_of(std::array<std::uint16_t, 6>{0, 1, 2, 0, 2, 3}));
    return {bytes, 4, 6};
}

Batch make_batch(const scene::Scene& scene, std::uint32_t mesh, const scene::Material& material,
                 bool mirrored) {
    const bool billboard = mesh == scene.meshes.size();
    const scene::AlphaMode mode = billboard && material.alpha_mode != scene::AlphaMode::additive
                                      ? scene::AlphaMode::blend
                                      : material.alpha_mode;
    return {.mesh = mesh,
            .material = &material,
            .label = (billboard ? "billboard" : scene.meshes[mesh].name) + ", material " + material.name,
            .features = (mode == scene::AlphaMode::mask ? shader_alpha_test : 0) |
                        (material.emissive_texture ? shader_emissive_texture : 0),
            .blended = mode == scene::AlphaMode::blend || mode == scene::AlphaMode::additive,
            .cull = material.double_sided && !billboard ? rhi::Cull::none : rhi::Cull::back,
            .front_face = mirrored ? rhi::FrontFace::clockwise : rhi::FrontFace::counter_clockwise,
            .record = {.color = material.color,
                       .emissive = material.emissive,
                       .alpha_cutoff = material.alpha_cutoff,
                       .lit = material.unlit ? 0.0F : 1.0F,
                       .reflectivity = material.reflectivity,
                       .distortion = material.distortion,
                       .softness = billboard ? 1.0F : 0.0F,
                       .alpha_mode = static_cast<std::uint32_t>(mode)}};
}

}  // namespace

Catalog::Catalog(const scene::Scene& scene, const TextureStore& textures) : scene_(scene) {
    // The pipeline and its state, the two pages, and then what makes the batch unique.
    using Key = std::array<std::uint32_t, 6>;
    std::vector<Key> keys;
    const auto add = [&](std::uint32_t mesh, scene::Ref<scene::Material> reference, std::uint32_t mirrored) {
        const scene::Material& material = material_of(reference);
        const std::uint32_t state = (material.alpha_mode == scene::AlphaMode::mask ? 8U : 0U) |
                                    (material.emissive_texture ? 4U : 0U) |
                                    (material.double_sided ? 2U : 0U) | mirrored;
        keys.push_back({state, textures.page_of(material.texture),
                        textures.page_of(material.emissive_texture), reference.index, mesh, mirrored});
    };
    add(scene.meshes.size(), {}, 0);
    for (std::uint32_t material = 0; material < scene.materials.size(); ++material)
        add(scene.meshes.size(), {material}, 0);
    for (const scene::Model& model : scene.models) {
        first_part_.push_back(keys.size());
        for (const scene::Part& part : model.parts) {
            add(part.mesh.index, part.material, 0);
            add(part.mesh.index, part.material, 1);
        }
    }

    std::vector<Key> sorted = keys;
    std::sort(sorted.begin(), sorted.end());
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    for (const Key& key : keys)
        order_.push_back(std::lower_bound(sorted.begin(), sorted.end(), key) - sorted.begin());
    for (const Key& key : sorted)
        batches_.push_back(make_batch(scene, key[4], material_of({key[3]}), key[5] != 0));
}

const scene::Material& Catalog::material_of(scene::Ref<scene::Material> material) const {
    return material ? scene_.materials[material.index] : default_material;
}

MeshData Catalog::read_mesh(MeshArena::Key mesh) const {
    if (mesh == scene_.meshes.size()) return billboard_mesh();
    const scene::Mesh& stored = scene_.meshes[mesh];
    return {stored.data.load(), stored.vertex_count, stored.index_count};
}

void Catalog::locate(std::uint32_t index, const MeshArena& arena, const TextureStore& textures) {
    Batch& batch = batches_[index];
    const TexturePlace a = textures.place_of(batch.material->texture);
    const TexturePlace b = textures.place_of(batch.material->emissive_texture);
    batch.draw = arena.draw_of(batch.mesh);
    batch.textures = {a.slot, b.slot};
    batch.record.slots = {a.slot.index, b.slot.index};
    batch.record.layers = {static_cast<std::uint16_t>(a.layer), static_cast<std::uint16_t>(b.layer)};
}

}  // namespace acrender::render
