// Tells a command's earlier results from the user's files by what they hold, so that a mistyped output
// path costs nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/files.hpp"

namespace acrender::gates {

enum class ResultKind : std::uint8_t {
    comparison,
    diff_image,
    probe,
    perf_json,
    perf_csv,
    perf_trace,
    perf_page,
    perf_comparison,
    perf_comparison_page
};

// Whether `path` is `folder` or lies in it, after following links.
bool lies_in(const base::Path& path, const base::Path& folder);

// Whether `path` is a regular file with something in it.
bool has_content(const base::Path& path);

// Exit 2 if `path` is a folder that `approve` made, or lies in one.
void refuse_writing_in_baseline(const base::Path& path);

// Exit 2 if `path` lies in a baseline, or is a file that holds anything but a result of this kind.
void check_result_path(const base::Path& path, ResultKind kind);

// Removes the file if it is a result of this kind, and neither in a baseline nor one of `inputs`.
void drop_earlier_result(const base::Path& path, ResultKind kind, const std::vector<base::Path>& inputs = {});

}  // namespace acrender::gates
