// Reads and writes scene files.
#pragma once

#include "core/scene/chunks.hpp"
#include "core/scene/scene.hpp"

namespace acrender::scene {

struct SceneFile {
    Scene scene = {};
    std::uint32_t version = 0;
    bool finished = true;  // false for a recording that was not closed
    std::uint64_t size = 0;
};

// Checks every checksum, so that no run starts on a damaged file. Blobs, groups, interiors and shots stay
// in the file until they are loaded. A bad file is exit 2.
SceneFile read_scene_file(const base::Path& path);

// `scene` is valid. Equal scenes give equal bytes, and `path` never holds half of one.
void write_scene_file(const Scene& scene, const base::Path& path);

// Exit 2 if something other than a scene file is at `path`. A glTF's buffers end in .bin too.
void refuse_replacing_other_file(const base::Path& path);

enum class Compress : std::uint8_t { everything, blobs };

// Adds a segment. Each list of `more` continues the file's, and references count from the file's start.
void append_scene(ChunkWriter& file, const Scene& more, Compress compress);

}  // namespace acrender::scene
