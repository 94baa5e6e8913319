#include "gates/compare/folders.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "gates/report/result_files.hpp"

namespace acrender::gates {

namespace {

namespace fs = std::filesystem;
using Status = PairResult::Status;

// Finds the PNGs of both folders and pairs them. Nothing is passed over in silence: what cannot be
// listed or paired becomes a result with an error.
class Pairing {
public:
    void add(const base::Path& folder, base::Path PairResult::*side, const base::Path& relative = {}) {
        std::error_code error;
        // A link back to a folder above holds nothing new.
        const base::Path real = fs::canonical(folder, error);
        if (!error && !open_folders_.insert(real).second) return;
        for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
             entry.increment(error)) {
            const base::Path name = relative / entry->path().filename();
            std::error_code dangling;
            if (entry->is_directory(dangling)) {
                add(entry->path(), side, name);
            } else if (base::extension_of(name) == ".png") {
                add_file(entry->path(), side, name);
            }
        }
        open_folders_.erase(real);
        if (error) {
            PairResult& pair = pairs_[relative.native() + "/"];
            pair.name = relative.native() + "/";
            pair.error =
                base::format("{}: cannot be listed: {}. Check its permissions.", folder, error.message());
        }
    }

    std::vector<PairResult> take() {
        std::vector<PairResult> pairs;
        pairs.reserve(pairs_.size());
        for (auto& entry : pairs_) {
            PairResult& pair = pairs.emplace_back(std::move(entry.second));
            if (pair.actual.empty()) pair.status = Status::missing;
            if (pair.expected.empty()) pair.status = Status::extra;
            if (!pair.error.empty()) pair.status = Status::error;
        }
        return pairs;
    }

private:
    void add_file(const base::Path& file, base::Path PairResult::*side, const base::Path& name) {
        PairResult& pair = pairs_[base::Path(name).replace_extension(".png")];
        if (pair.name.empty()) pair.name = name;
        if (!(pair.*side).empty()) {
            pair.error = base::format("{} and {} count as one name. Rename or remove one.",
                                      std::min(file, pair.*side), std::max(file, pair.*side));
        }
        pair.*side = file;
    }

    std::map<std::string, PairResult> pairs_;
    std::set<base::Path> open_folders_;
};

void check_folder(const base::Path& folder, const base::Path& diff_folder) {
    std::error_code error;
    if (!fs::exists(folder, error)) base::fail_input("{}: does not exist. Check the path.", folder);
    if (!fs::is_directory(folder, error))
        base::fail_input("{}: is not a folder. Name two files or two folders.", folder);
    if (!diff_folder.empty() && lies_in(diff_folder, folder)) {
        base::fail_input(
            "{}: lies within {}, where diff images would be taken for input. Choose another folder.",
            diff_folder, folder);
    }
}

// A diff folder above the inputs, or a link, could put a diff image on top of an input.
void refuse_diffs_over_inputs(const std::vector<PairResult>& pairs, const CompareOptions& options,
                              const base::Path& diff_folder) {
    std::error_code error;
    std::set<base::Path> replaced;
    for (const PairResult& pair : pairs) {
        const base::Path diff = fs::canonical(diff_folder / pair.name, error);
        if (!error) replaced.insert(diff);
    }
    if (replaced.empty()) return;
    const auto check = [&](const base::Path& input) {
        if (replaced.contains(fs::canonical(input, error))) base::refuse_overwriting(input, input);
    };
    if (options.mask) check(options.mask->name);
    for (const PairResult& pair : pairs) {
        check(pair.expected);
        check(pair.actual);
    }
}

// Refuses before it removes anything. Left in place, an earlier diff image would pass for this run's.
void clear_diff_folder(const std::vector<PairResult>& pairs, const CompareOptions& options,
                       const base::Path& diff_folder) {
    refuse_writing_in_baseline(diff_folder);
    if (std::error_code missing; !fs::exists(diff_folder, missing)) return;
    refuse_diffs_over_inputs(pairs, options, diff_folder);
    std::set<base::Path> folders;
    std::vector<base::Path> taken;
    for (const PairResult& pair : pairs) {
        const base::Path diff = diff_folder / pair.name;
        if (folders.insert(diff.parent_path()).second) refuse_writing_in_baseline(diff.parent_path());
        if (has_content(diff)) check_result_path(taken.emplace_back(diff), ResultKind::diff_image);
    }
    for (const base::Path& diff : taken) drop_earlier_result(diff, ResultKind::diff_image);
}

PairResult compare_pair(const base::Path& expected, const base::Path& actual, const CompareOptions& options,
                        const base::Path& diff, unsigned threads) {
    base::Bytes diff_png;
    PairResult pair{.name = actual, .expected = expected, .actual = actual};
    pair.comparison =
        compare(expected, actual, options, {.diff_png = diff.empty() ? nullptr : &diff_png}, threads);
    if (!diff_png.empty()) {
        base::write_file(diff, diff_png);
        pair.diff = diff;
    }
    return pair;
}

}  // namespace

PairResult compare_files(const base::Path& expected, const base::Path& actual, const CompareOptions& options,
                         const base::Path& diff, unsigned threads) {
    check_result_path(diff, ResultKind::diff_image);
    drop_earlier_result(diff, ResultKind::diff_image, {expected, actual});
    return compare_pair(expected, actual, options, diff, threads);
}

std::vector<PairResult> compare_folders(const base::Path& expected, const base::Path& actual,
                                        const CompareOptions& options, const base::Path& diff_folder) {
    check_folder(expected, diff_folder);
    check_folder(actual, diff_folder);
    Pairing pairing;
    pairing.add(expected, &PairResult::expected);
    pairing.add(actual, &PairResult::actual);
    std::vector<PairResult> pairs = pairing.take();
    if (pairs.empty()) base::fail_input("{} and {}: hold no PNG files. Check the paths.", expected, actual);
    if (!diff_folder.empty()) clear_diff_folder(pairs, options, diff_folder);

    const unsigned threads_per_pair = pairs.size() < base::core_count() ? 2 : 1;
    base::ProgressBar progress("Comparing", pairs.size());
    base::parallel_for(pairs.size(), [&](std::size_t index) {
        PairResult& pair = pairs[index];
        const base::Path diff = diff_folder.empty() ? base::Path() : diff_folder / pair.name;
        pair.comparison.tolerance = options.tolerance;
        pair.comparison.max_fraction = options.max_fraction;
        pair.comparison.max_cluster = options.max_cluster;
        try {
            if (pair.status == Status::compared) {
                PairResult result = compare_pair(pair.expected, pair.actual, options, diff, threads_per_pair);
                pair.comparison = std::move(result.comparison);
                pair.diff = std::move(result.diff);
            }
        } catch (const base::Error& error) {
            if (error.code() != base::ExitCode::bad_input) throw;
            pair.status = Status::error;
            pair.error = error.what();
        }
        progress.advance();
    });
    return pairs;
}

}  // namespace acrender::gates
