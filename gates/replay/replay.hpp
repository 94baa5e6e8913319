// Draws checkpoints on one backend and writes them as PNGs with a manifest.
#pragma once

#include <functional>

#include "core/base/files.hpp"
#include "gates/replay/selection.hpp"

namespace acrender::gates {

struct LoadedSubject {
    std::shared_ptr<const render::Subject> subject = {};
    std::vector<base::Path> inputs = {};  // the files that it was made from
    std::string fingerprint = {};         // of its content, so that `merge` can tell two versions apart
};

// A subject that is yet to be loaded, which happens while the devices open.
struct SubjectSource {
    std::string name = {};
    std::vector<base::Path> inputs = {};  // those that are known before loading
    std::function<LoadedSubject()> load = {};
    std::vector<base::Path> allowed_dirs = {};  // --allow-dir, which serves rules and budgets too
};

// For a subject that exists already, and that outlives the result.
SubjectSource source_of(const render::Subject& subject);

// What every command that draws is told.
struct DrawSettings {
    RunOptions options = {};
    Selection selection = {};
    double timeout_seconds = 120;  // for any one frame
};

// A loaded subject with its selected checkpoints. Exit 2 if the settings do not fit it.
struct Plan {
    Plan(const SubjectSource& source, const DrawSettings& settings);

    LoadedSubject loaded;
    std::vector<Checkpoint> checkpoints;
    std::string key;  // equal for all shards of one run
};

struct ReplaySettings {
    DrawSettings draw = {};
    std::string backend = "vk";
    base::Path out = {};
    bool dump_passes = false;
};

Run replay(const SubjectSource& source, const rhi::DeviceFactory& factory, const ReplaySettings& settings);

}  // namespace acrender::gates
