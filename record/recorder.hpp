// Grows a scene file as an engine runs. A call that is refused as bad input changes nothing.
#pragma once

#include <unordered_map>

#include "core/import/json_scene.hpp"
#include "core/scene/chunks.hpp"
#include "core/scene/validate.hpp"

namespace acrender::record {

class Recorder {
public:
    explicit Recorder(const base::Path& path);

    // With 0 levels, its texels are one RGBA8 image to make the chain from.
    scene::Ref<scene::Texture> add(const scene::Texture& texture);
    scene::Ref<scene::Material> add(const scene::Material& material);
    // The first of a split mesh's pieces stands for them all in a Model given to add().
    scene::Ref<scene::Mesh> add(const std::vector<scene::Mesh>& pieces);
    scene::Ref<scene::Model> add(const scene::Model& model);
    void add_json(std::string_view json, const base::Path& folder);
    std::uint32_t find(std::string_view list, const std::string& name);

    // `fill` adds to the shot that `json` describes, if there is any. It is handed the last commit's
    // instances to overwrite, which saves allocating them again, and leaves in them those to add.
    using Fill = std::function<void(scene::Shot& shot, std::vector<scene::Instance>& instances)>;
    void commit(scene::Checkpoint checkpoint, std::optional<std::string_view> json, const Fill& fill);

    void close();

private:
    template <class Asset>
    scene::Ref<Asset> add_once(scene::List list, std::span<const Asset> assets,
                               const std::function<Asset(const Asset&)>& finish = {});
    // Runs `edit`, which adds assets to the scene and gives any checkpoints. Writes them, or undoes it.
    void change(const std::function<std::vector<scene::Checkpoint>()>& edit);
    void write(const std::function<void()>& action);
    void refuse_if_broken() const;

    base::Path path_;
    scene::ChunkWriter file_;
    scene::Scene assets_;  // without their lazy values, once those are written
    importer::JsonSceneReader json_;
    std::map<std::pair<scene::List, std::uint64_t>, std::uint32_t> by_content_;
    std::unordered_map<std::uint32_t, std::size_t> piece_counts_;
    scene::CheckpointNames names_;
    std::size_t checkpoint_count_ = 0;
    std::vector<scene::Instance> instances_;
    bool broken_ = false;
};

}  // namespace acrender::record
