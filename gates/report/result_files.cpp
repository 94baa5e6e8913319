#include "gates/report/result_files.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "gates/compare/diff_image.hpp"
#include "gates/report/run.hpp"

namespace acrender::gates {

namespace {

namespace fs = std::filesystem;
using base::Json;

base::Path resolved(const base::Path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

// Other files are called baseline.json too, such as a saved capture. An index that a merge conflict has
// damaged still counts.
bool is_baseline_index(const base::Path& path) {
    return has_content(path) &&
           base::text_of(base::MappedFile(path).bytes()).find(R"("fileHash")") != std::string_view::npos;
}

// Empty if there is none.
base::Path baseline_around(const base::Path& path) {
    for (base::Path folder = resolved(path); folder.has_relative_path(); folder = folder.parent_path()) {
        if (is_baseline_index(folder / baseline_file)) return folder;
    }
    return {};
}

// What render_page() embedded; empty for any other text.
std::string_view data_of_page(std::string_view html) {
    constexpr std::string_view opening = R"(<script type="application/json" id="data">)";
    const std::size_t at = html.find(opening);
    if (at == std::string_view::npos) return {};
    html.remove_prefix(at + opening.size());
    return html.substr(0, html.find('<'));
}

bool is_result(const base::Path& path, ResultKind kind) {
    const base::MappedFile file(path);
    const std::string_view text = base::text_of(file.bytes());
    if (kind == ResultKind::diff_image) return is_diff_image(file.bytes());
    if (kind == ResultKind::perf_csv) return text.starts_with("scene,checkpoint,backend,device,software,");

    const bool page = kind == ResultKind::perf_page || kind == ResultKind::perf_comparison_page;
    const Json json = Json::parse(page ? data_of_page(text) : text, nullptr, false);
    const auto has = [&](const char* pointer) { return json.contains(Json::json_pointer(pointer)); };
    switch (kind) {
        case ResultKind::comparison:
            return has("/passed") && !has("/command") &&
                   (has("/differingPixels") || has("/results/0/differingPixels"));
        case ResultKind::probe:
            return has("/backends/0/supportFailures");
        case ResultKind::perf_trace:
            return has("/schemaVersion") && has("/traceEvents");
        case ResultKind::perf_json:
        case ResultKind::perf_page:
            return has("/passed") && has("/command") && json["command"] == "perf";
        default:
            return has("/passed") && has("/command") && json["command"] == "perf-compare";
    }
}

}  // namespace

bool lies_in(const base::Path& path, const base::Path& folder) {
    const base::Path outer = resolved(folder) / "";
    return !outer.empty() && (resolved(path) / "").native().starts_with(outer.native());
}

bool has_content(const base::Path& path) {
    std::error_code no_file;
    return fs::file_size(path, no_file) > 0 && !no_file;
}

void refuse_writing_in_baseline(const base::Path& path) {
    if (const base::Path baseline = baseline_around(path); !baseline.empty()) {
        base::fail_input("{}: {} holds a baseline, which only `approve` changes. Choose an output elsewhere.",
                         path, baseline);
    }
}

void check_result_path(const base::Path& path, ResultKind kind) {
    if (path.empty()) return;
    refuse_writing_in_baseline(path);
    if (has_content(path) && !is_result(path, kind)) {
        base::fail_input(
            "{}: is not an earlier result of this kind, and would be replaced. Choose another output path, "
            "or "
            "remove the file.",
            path);
    }
}

void drop_earlier_result(const base::Path& path, ResultKind kind, const std::vector<base::Path>& inputs) {
    std::error_code error;
    const auto is_path = [&](const base::Path& input) { return fs::equivalent(input, path, error); };
    if (!has_content(path) || std::any_of(inputs.begin(), inputs.end(), is_path) || !is_result(path, kind) ||
        !baseline_around(path).empty()) {
        return;
    }
    fs::remove(path, error);
    if (error)
        base::fail_run("{}: is left from an earlier run and cannot be removed: {}.", path, error.message());
}

}  // namespace acrender::gates
