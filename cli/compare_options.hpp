// The options of the pixel rule, for each command that compares.
#pragma once

#include "cli/program.hpp"
#include "gates/compare/compare.hpp"

namespace acrender::cli {

struct CompareSettings {
    gates::CompareOptions limits;  // without the mask
    base::Path mask;

    // The limits with the mask, which this reads.
    gates::CompareOptions load() const;
};

// --tolerance, --max-fraction, --max-cluster, --mask and --ignore. What `settings` holds is their default.
void add_compare_options(Command& command, CompareSettings& settings);

}  // namespace acrender::cli
