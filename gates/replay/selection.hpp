// Picks the checkpoints of a run and gives each a file name.
#pragma once

#include "gates/report/run.hpp"

namespace acrender::gates {

struct Selection {
    std::vector<std::string> globs = {};  // none selects every checkpoint
    Shard shard = {};
};

struct Checkpoint {
    std::size_t index = 0;  // in the subject
    render::CheckpointInfo info = {};
    std::string stem = {};  // its file name, without an extension
};

// Shell wildcards. A name also matches itself, whatever characters it has.
bool matches(const std::string& glob, const std::string& name);
bool matches_any(const std::vector<std::string>& globs, const std::string& name);

// The key under which a file system that ignores case would keep `name`.
std::string folded(const std::string& name);

// Stems that stay in their folder, differ even when case is ignored, and suit Windows, macOS and CI
// artifacts. A name that is already such a stem is kept; any other gets '~' and a hash.
std::vector<std::string> file_stems(const std::vector<std::string>& names);

// Shards take turns through what the globs match. Exit 2 for a glob or a shard that selects nothing.
std::vector<Checkpoint> select_checkpoints(const render::Subject& subject, const Selection& selection);

}  // namespace acrender::gates
