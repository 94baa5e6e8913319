// Finds what a baseline holds and a scene does not: a checkpoint that has left must not pass unnoticed.
#pragma once

#include "gates/gate/baseline.hpp"

namespace acrender::gates {

// Adds an obsolete check for each that `globs` match. `names` are all the scene's checkpoints.
void check_leftovers(Run& run, const Baseline& baseline, const std::vector<std::string>& names,
                     const std::vector<std::string>& globs, const std::vector<base::Path>& masks);

}  // namespace acrender::gates
