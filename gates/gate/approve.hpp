// Makes a run's images the baseline.
#pragma once

#include <string>
#include <vector>

#include "core/base/files.hpp"

namespace acrender::gates {

struct ApproveSettings {
    base::Path run = {};
    base::Path expected = {};
    std::vector<std::string> globs = {};  // none approves every checkpoint
    std::string backend = {};             // whose images to take; empty for the run's first
    bool dry_run = false;
    bool prune = false;  // also remove obsolete entries that may be another scene's
};

struct Approval {
    enum class Action { added, replaced, removed, unchanged };
    struct Change {
        std::string checkpoint = {};
        Action action = Action::unchanged;
        std::string detail = {};
    };

    std::vector<Change> changes = {};
    std::vector<std::string> warnings = {};
};

// Exit 2, with nothing changed, for a run that is incomplete or damaged or that had a fault planted.
Approval approve(const ApproveSettings& settings);

}  // namespace acrender::gates
