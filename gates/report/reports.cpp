#include "gates/report/reports.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "gates/compare/describe.hpp"
#include "gates/replay/recorder.hpp"

namespace acrender::gates {

namespace {

std::string shell_word(const std::string& text) {
    constexpr const char* plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    if (!text.empty() && text.find_first_not_of(plain) == std::string::npos) return text;
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return word + "'";
}

std::string path_word(const std::string& path) {
    return shell_word(path.starts_with('-') ? "./" + path : path);
}

// A glob on one line that matches the name. A control character can only be matched by '?'.
std::string glob_for(const std::string& name) {
    std::string glob;
    for (const char letter : name) {
        if (std::string_view("*?[\\").find(letter) != std::string_view::npos) glob += '\\';
        glob += static_cast<unsigned char>(letter) < 0x20 ? '?' : letter;
    }
    return glob;
}

}  // namespace

void set_comparison(Check& check, Comparison comparison) {
    // A run has thousands of checks, and reports show only the first few clusters.
    comparison.clusters.resize(std::min<std::size_t>(comparison.clusters.size(), comparison.passed ? 3 : 20));
    check.status = comparison.passed ? Status::passed : Status::failed;
    check.message = summary_of(comparison);
    check.measurements = base::json_text(json_of(comparison));
    check.differing_pixels = comparison.differing_pixels;
    check.notes = comparison.notes;
    if (comparison.likely_cause)
        check.notes.insert(check.notes.begin(), "likely cause: " + comparison.likely_cause->text);
}

std::string headline(const Run& run) {
    const auto count = [&](const auto& which) {
        return std::count_if(run.checks.begin(), run.checks.end(), which);
    };
    const auto failed = count([](const Check& check) { return !check.passed(); });
    const auto excused = count([](const Check& check) { return check.status == Status::expected_failure; });
    const auto escaped = std::count_if(run.self_test.begin(), run.self_test.end(),
                                       [](const auto& fault) { return fault.escaped(); });
    const char* noun = run.checks.size() == 1 ? "check" : "checks";
    std::string text = failed > 0 ? base::format("{} of {} {} failed", failed, run.checks.size(), noun)
                                  : base::format("{} {} passed", run.checks.size() - excused, noun);
    if (excused > 0) text += base::format(", {} failed as expected", excused);
    if (escaped > 0)
        text += base::format(", and the limits let {} of {} planted faults through", escaped,
                             run.self_test.size());
    return run.complete ? text : "the run is incomplete; " + text;
}

std::string summary_of(const Bisection& bisection) {
    const std::string pass = base::format("pass {} '{}', attachment {}", bisection.pass_index, bisection.pass,
                                          bisection.attachment);
    if (!bisection.draw) return "before the first draw of " + pass;
    std::string text = base::format("draw {}", *bisection.draw);
    if (!bisection.label.empty()) text += " '" + bisection.label + "'";
    if (!bisection.renderer.empty()) text += " (" + bisection.renderer + ")";
    text += " in " + pass;
    for (const Bisection::Setting& setting : bisection.state) {
        if (setting.values[0] != setting.values[1])
            text += base::format("; {}: {} / {}", setting.name, setting.values[0], setting.values[1]);
    }
    return text;
}

std::string_view advice_for(const RuleRecord& rule) {
    if (rule.use == RuleUse::unmatched) return "matches no checkpoint";
    return rule.use == RuleUse::unneeded ? "no longer needed in this run" : "";
}

std::string approve_command(const Run& run, const base::Path& folder) {
    constexpr std::size_t most_names = 20;
    std::set<std::string> names;
    bool all = true;
    for (const Check& check : run.checks) {
        if (check.kind != CheckKind::baseline) continue;
        if (!check.passed()) names.insert(check.checkpoint);
        all = all && !check.passed();
    }
    if (names.empty() || !run.complete || !run.planted.empty()) return {};
    std::string command =
        base::format("acrender approve {} --expected {}", path_word(folder), path_word(run.expected));
    if (all || names.size() > most_names) return command;
    for (const std::string& name : names)
        command += (name.starts_with('-') ? " --checkpoint=" : " --checkpoint ") + shell_word(glob_for(name));
    return command;
}

bool is_presentation(const std::string& name) {
    return std::find(presentation_files.begin(), presentation_files.end(), name) != presentation_files.end();
}

void check_reports(const OutputFolder& folder) {
    folder.check(report_file);
    for (const char* name : presentation_files) folder.check(name);
}

void write_reports(OutputFolder& folder, const Run& run) {
    folder.write(presentation_files[1], base::bytes_of(junit_report(run)));
    folder.write(presentation_files[2], base::bytes_of(markdown_report(run, folder.path())));
    folder.stream(presentation_files[0],
                  [&](const base::TextSink& sink) { html_report(run, folder.path(), sink); });
}

void report_pairs(OutputFolder& folder, const std::string& title, const std::vector<PairResult>& pairs,
                  const CompareOptions& options) {
    Run run = {
        .command = "compare", .scene = title, .complete = true, .checks = std::vector<Check>(pairs.size())};
    const auto from_report = [&](const base::Path& image) {
        return image.empty() ? image : relative(absolute(image), absolute(folder.path()));
    };
    folder.open();
    base::parallel_for(pairs.size(), [&](std::size_t i) {
        const PairResult& pair = pairs[i];
        Check& check = run.checks[i];
        check = {.checkpoint = pair.name,
                 .kind = CheckKind::compare,
                 .expected_image = from_report(pair.expected),
                 .actual_image = from_report(pair.actual)};
        set_comparison(check, pair.comparison);
        check.message = summary_of(pair);
        if (pair.expected.empty() || pair.actual.empty()) check.status = Status::missing;
        if (check.passed() || check.differing_pixels == 0) return;
        base::Bytes diff;
        compare(pair.expected, pair.actual, options, {.diff_png = &diff}, 1);
        check.diff_image = base::format("diff/{}.png", i + 1);
        folder.write(check.diff_image, diff);
    });
    publish(folder, run, write_reports);
}

}  // namespace acrender::gates
