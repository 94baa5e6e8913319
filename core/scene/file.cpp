#include "core/scene/file.hpp"

#include "core/base/error.hpp"
#include "core/scene/tables.hpp"
#include "core/scene/validate.hpp"

namespace acrender::scene {

SceneFile read_scene_file(const base::Path& path) {
    const auto chunks = std::make_shared<const ChunkReader>(path);
    chunks->verify();
    SceneFile file{.version = chunks->version(), .finished = chunks->finished(), .size = chunks->size()};
    std::size_t budget = max_table_bytes;
    for (const std::uint32_t index : chunks->indexes())
        decode_table(chunks, index, type_of<Scene>(), &file.scene, budget);
    validate_on_load(file.scene, path.native());
    return file;
}

void write_scene_file(const Scene& scene, const base::Path& path) {
    ChunkWriter file(path);
    append_scene(file, scene, Compress::everything);
    file.publish(true);
}

void refuse_replacing_other_file(const base::Path& path) {
    std::error_code error;
    if (!is_regular_file(path, error) || is_empty(path, error) || has_scene_magic(path)) return;
    base::fail_input(
        "{}: is not a scene file, so it will not be replaced. Choose another path, or remove it.", path);
}

void append_scene(ChunkWriter& file, const Scene& more, Compress compress) {
    const bool all = compress == Compress::everything;
    const auto keep = [&](SharedBytes chunk, Kind kind) {
        return file.add(std::move(chunk), all || kind == Kind::blob);
    };
    file.end_segment(encode_table(type_of<Scene>(), &more, keep), all);
}

}  // namespace acrender::scene
