#include <mutex>

#include "cli/draw_options.hpp"
#include "cli/import_options.hpp"
#include "core/render/scene_subject.hpp"
#include "gates/report/output_folder.hpp"
#include "gates/report/page.hpp"

namespace acrender::cli {

namespace {

struct SceneArguments {
    base::Path path;
    importer::ImportOptions options;
};

// As JSON will hold it, so that a baseline knows its scene again even if the file's name is not UTF-8.
std::string name_of(const base::Path& scene) { return gates::valid_utf8(scene.stem()); }

gates::LoadedSubject load(const SceneArguments& scene) {
    gates::LoadedSubject loaded;
    std::mutex mutex;
    importer::ImportOptions options = scene.options;
    options.on_input = [&](const base::Path& input) {
        const std::lock_guard guard(mutex);
        loaded.inputs.push_back(input);
    };
    loaded.subject = render::make_subject(name_of(scene.path), importer::load_scene(scene.path, options));
    loaded.fingerprint = gates::file_hash(base::MappedFile(scene.path).bytes());
    return loaded;
}

}  // namespace

SubjectProvider scene_provider() {
    return [](Command& command) {
        auto& scene = command.state<SceneArguments>();
        command.positional("SCENE", scene.path, "A baked .bin, or a .json, .gltf or .glb source");
        add_import_options(command, scene.options);
        return [&scene] {
            return gates::SubjectSource{name_of(scene.path),
                                        {scene.path},
                                        [&scene] { return load(scene); },
                                        scene.options.allowed_dirs};
        };
    };
}

}  // namespace acrender::cli
