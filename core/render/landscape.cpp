#include "core/render/landscape.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/render/view.hpp"

namespace acrender::render {

namespace {

std::vector<TextureRef> array_layers(const scene::Terrain& terrain) {
    std::vector<TextureRef> layers = terrain.layers;
    if (terrain.road) layers.push_back(terrain.road);
    if (terrain.water && terrain.water->texture) layers.push_back(terrain.water->texture);
    return layers;
}

std::unique_ptr<Landscape::BlockLights> light_cells(const Heightfield& field, std::uint32_t landblock,
                                                    const LightTable& lights, LightRange range) {
    std::vector<std::uint32_t> reaching;
    lights.find_reaching(range, field.bounds_of(landblock), reaching);
    if (reaching.empty()) return nullptr;
    auto sets = std::make_unique<Landscape::BlockLights>();
    for (std::uint32_t cell = 0; cell < sets->size(); ++cell)
        (*sets)[cell] = lights.strongest(reaching, field.bounds_of(landblock, cell));
    return sets;
}

}  // namespace

Landscape::Landscape(rhi::Device& device, const scene::Scene& scene, scene::Ref<scene::Terrain> terrain,
                     const TextureStore& textures)
    : device_(device),
      reference_(terrain),
      field_(scene.terrains[terrain.index]),
      array_(textures.make_array(array_layers(field_.terrain()))) {}

void Landscape::stream(vec3 eye, float reach, const LightTable& lights, LightRange outdoor,
                       const Features& features) {
    const std::uint64_t fingerprint = lights.fingerprint(outdoor);
    if (std::exchange(lit_by_, fingerprint) != fingerprint) lights_.clear();

    std::vector<std::pair<float, std::uint32_t>> in_reach;
    for (std::uint32_t number = 0; number < field_.landblock_count() && features.has(Feature::terrain);
         ++number) {
        const float distance = distance_to(eye, field_.bounds_of(number));
        if (distance <= reach) in_reach.emplace_back(distance, number);
    }
    std::sort(in_reach.begin(), in_reach.end());

    blocks_.clear();
    for (const auto& [distance, number] : in_reach) {
        const bool far = distance > field_.terrain().near_distance;
        if (far && !features.has(Feature::far_terrain)) break;
        const auto [lit, added] = lights_.try_emplace(number);
        if (added) lit->second = light_cells(field_, number, lights, outdoor);
        const MeshArena::Key key =
            MeshArena::Key{1} << 63 | MeshArena::Key{reference_.index} << 32 | number << 1 | (far ? 1 : 0);
        blocks_.push_back({number, far, key, field_.bounds_of(number), far ? nullptr : lit->second.get()});
    }
}

void Landscape::locate(const MeshArena& arena, std::uint32_t anisotropy) {
    for (Block& block : blocks_) block.draw = arena.draw_of(block.key);
    if (std::exchange(anisotropy_, anisotropy) == anisotropy) return;
    slot_ = {};
    sampler_ = device_.create_sampler({.anisotropy = anisotropy});
    slot_ = device_.create_slot(array_, sampler_);
}

MeshData Landscape::read_mesh(MeshArena::Key key, const Features& features) const {
    return field_.mesh_of(static_cast<std::uint32_t>(key) >> 1, (key & 1) != 0, features);
}

std::string Landscape::name_of(std::uint32_t landblock) const {
    const scene::Terrain& terrain = field_.terrain();
    return base::format("{} landblock {},{}", terrain.name, landblock % terrain.blocks_x,
                        landblock / terrain.blocks_x);
}

}  // namespace acrender::render
