// A run as manifest.json or report.json.
#pragma once

#include "core/base/json.hpp"
#include "gates/report/run.hpp"

namespace acrender::gates {

inline constexpr std::uint32_t run_schema_version = 1;

base::Json json_of(const RunOptions& options);
base::Json json_of(const Check& check);

// A run is its head and then its lists, which grow with the checkpoints.
base::Json head_of(const Run& run);
base::JsonList checkpoints_of(const Run& run);

// Writes the run's index file into `folder`.
void write_run(const base::Path& folder, const Run& run);

}  // namespace acrender::gates
