#include "core/import/load.hpp"

#include "core/base/error.hpp"
#include "core/import/gltf.hpp"
#include "core/import/json_scene.hpp"
#include "core/scene/file.hpp"
#include "core/scene/validate.hpp"

namespace acrender::importer {

namespace {

scene::Scene load_scene_file(const base::Path& path) {
    scene::SceneFile file = scene::read_scene_file(path);
    if (file.scene.checkpoints.empty())
        base::fail_input("{}: has no checkpoints. Commit one before closing a recording.", path);
    if (!file.finished) {
        base::warn(base::format("{}: is a recording that was not closed. It ends at checkpoint {}, \"{}\".",
                                path, file.scene.checkpoints.size(), file.scene.checkpoints.back().name));
    }
    return std::move(file.scene);
}

}  // namespace

scene::Scene load_scene(const base::Path& path, const ImportOptions& options) {
    refuse_lfs_pointer(base::MappedFile(path).bytes(), path);
    const std::string extension = base::extension_of(path);
    if (extension == ".bin" || scene::has_scene_magic(path)) return load_scene_file(path);
    if (extension != ".json" && extension != ".gltf" && extension != ".glb")
        base::fail_input("{}: is not a scene. Name a baked .bin, or a .json, .gltf or .glb source.", path);
    scene::Scene scene = extension == ".json" ? import_json(path, options) : import_gltf(path, options);
    scene::validate(scene, path.native());
    return scene;
}

}  // namespace acrender::importer
