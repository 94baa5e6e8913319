// The options of each command that reads a scene or a source.
#pragma once

#include "cli/program.hpp"
#include "core/import/load.hpp"

namespace acrender::cli {

// --allow-dir.
inline void add_import_options(Command& command, importer::ImportOptions& options) {
    command.option("--allow-dir", "DIR", options.allowed_dirs,
                   "Let a source also read files under this folder");
}

}  // namespace acrender::cli
