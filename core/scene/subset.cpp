#include "core/scene/subset.hpp"

#include "core/scene/fields.hpp"

namespace acrender::scene {

namespace {

using RefVisitor = std::function<void(List list, std::uint32_t& index)>;

// Visits each reference to an asset. Lazy records become copies in memory, so that it may change them.
void visit_refs(const Type& type, void* value, const RefVisitor& visit) {
    if (type.kind == Kind::ref) {
        auto& index = *static_cast<std::uint32_t*>(value);
        if (type.target < List::checkpoints && index != Ref<Texture>::none) visit(type.target, index);
    } else if (type.kind == Kind::lazy) {
        std::shared_ptr<void> record = type.copy(type.load(value).get());
        visit_refs(*type.item, record.get(), visit);
        type.assign(value, [record] { return record; });
    }
    for (const Field& field : type.fields) visit_refs(*field.type, field.in(value), visit);
    for (std::size_t i = 0; type.count != nullptr && i < type.count(value); ++i)
        visit_refs(*type.item, type.items(value) + i * type.item->size, visit);
}

}  // namespace

Scene subset(const Scene& scene, std::span<const std::size_t> checkpoints) {
    constexpr std::uint32_t unused = Ref<Texture>::none;
    std::array<std::vector<std::uint32_t>, asset_lists> new_index;
    for (std::size_t list = 0; list < asset_lists; ++list)
        new_index[list].assign(count_of(scene, static_cast<List>(list)), unused);
    const RefVisitor mark = [&](List list, std::uint32_t& index) {
        new_index[static_cast<std::size_t>(list)][index] = 0;
    };

    Scene cut;
    for (const std::size_t i : checkpoints)
        visit_refs(type_of<Checkpoint>(), &cut.checkpoints.emplace_back(scene.checkpoints[i]), mark);
    const auto keep_marked = [&]<class Asset>(List list, std::vector<Asset> Scene::*assets) {
        std::vector<std::uint32_t>& indices = new_index[static_cast<std::size_t>(list)];
        for (std::size_t i = 0; i < indices.size(); ++i) {
            if (indices[i] == unused) continue;
            indices[i] = static_cast<std::uint32_t>((cut.*assets).size());
            visit_refs(type_of<Asset>(), &(cut.*assets).emplace_back((scene.*assets)[i]), mark);
        }
    };
    // From the last list to the first, since each refers only to those before it.
    keep_marked(List::interiors, &Scene::interiors);
    keep_marked(List::groups, &Scene::groups);
    keep_marked(List::skies, &Scene::skies);
    keep_marked(List::terrains, &Scene::terrains);
    keep_marked(List::fonts, &Scene::fonts);
    keep_marked(List::models, &Scene::models);
    keep_marked(List::meshes, &Scene::meshes);
    keep_marked(List::materials, &Scene::materials);
    keep_marked(List::textures, &Scene::textures);

    visit_refs(type_of<Scene>(), &cut, [&](List list, std::uint32_t& index) {
        index = new_index[static_cast<std::size_t>(list)][index];
    });
    return cut;
}

}  // namespace acrender::scene
