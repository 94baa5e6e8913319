// The options of each command that reads a file which names others.
#pragma once

#include "cli/program.hpp"
#include "core/import/load.hpp"

namespace acrender::cli {

// --allow-dir.
inline void add_import_options(Command& command, importer::ImportOptions& options) {
    command.option("--allow-dir", "DIR", options.allowed_dirs,
                   "Let input files also name files under this folder");
}

}  // namespace acrender::cli
