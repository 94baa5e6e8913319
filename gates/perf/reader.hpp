// Reads a capture back. Anything damaged, cut short or newer than this program is exit 2.
#pragma once

#include "core/base/files.hpp"
#include "gates/perf/profile.hpp"

namespace acrender::perf {

Profile read_profile(const base::Path& path);

// Runs `PROGRAM perf ARGUMENTS` and reads what it captured. Its exit code 2, 3 or 4 becomes ours.
Profile capture_in_process(const std::string& program, const std::vector<std::string>& arguments);

}  // namespace acrender::perf
