// A folder of expected images: plain PNGs, with an index and object maps if `approve` made it.
#pragma once

#include <set>

#include "core/base/files.hpp"
#include "gates/replay/selection.hpp"

namespace acrender::gates {

inline constexpr std::uint32_t baseline_schema_version = 1;

struct BaselineEntry {
    std::string name = {};
    std::string scene = {};
    std::string file = {};
    std::string file_hash = {};
    std::string pixel_hash = {};
    std::string object_map = {};  // empty if there is none
    std::string object_map_hash = {};
    DeviceRecord device = {};
    RunOptions options = {};
};

class Baseline {
public:
    // A folder that does not exist is an empty baseline. A damaged index is exit 2.
    explicit Baseline(base::Path folder);

    const base::Path& folder() const { return folder_; }
    const std::map<std::string, BaselineEntry>& entries() const { return entries_; }
    const BaselineEntry* entry(const std::string& name) const;
    // The names that a scene has in the entries. A scene that is renamed or baked keeps its checkpoints, so
    // besides its own name, that is every name under which one of `checkpoints` was approved.
    std::set<std::string> names_of_scene(const std::string& scene,
                                         const std::set<std::string>& checkpoints) const;
    // The names of the PNG files in the folder itself, by their stems.
    const std::map<std::string, std::string>& pngs() const { return pngs_; }

    // The name that a checkpoint's expected image has in the folder, or nothing.
    std::string image_name(const std::string& name, const std::string& stem) const;
    // Where a file of the baseline is now. After an interrupted `approve`, that may be its staged copy.
    base::Path locate(const std::string& file, const std::string& hash) const;

    // Replaces the index with `entries`, all at once: an interruption leaves the old baseline or the new
    // one. `read` gives the contents of each file in `changed`. Files that no entry names are left alone.
    // The caller holds the folder's lock.
    void replace(const std::map<std::string, BaselineEntry>& entries, const std::vector<std::string>& changed,
                 const std::function<base::Bytes(const std::string& file)>& read) const;

private:
    base::Path folder_;
    std::map<std::string, BaselineEntry> entries_;
    std::map<std::string, std::string> pngs_;
};

// Where a checkpoint's object map goes, in a run and in a baseline.
std::string object_map_name(const std::string& stem);

}  // namespace acrender::gates
