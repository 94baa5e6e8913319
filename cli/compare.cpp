#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/compare_options.hpp"
#include "core/base/versions.hpp"
#include "gates/compare/describe.hpp"
#include "gates/report/reports.hpp"

namespace acrender::cli {

namespace {

using base::ExitCode;
using gates::PairResult;

struct Settings {
    base::Path expected;
    base::Path actual;
    base::Path json;
    base::Path diff;
    base::Path report;
    CompareSettings rule;
};

gates::Rect parse_rect(std::string_view text) {
    std::array<std::uint32_t, 4> numbers{};
    for (std::uint32_t& number : numbers) {
        const std::size_t end = &number == &numbers.back() ? text.size() : text.find(',');
        const auto parsed = parse_number<std::uint32_t>(text.substr(0, end));
        if (!parsed || end == std::string_view::npos)
            base::fail_input("must be X,Y,W,H in pixels, such as 0,0,200,40");
        number = *parsed;
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    if (numbers[2] == 0 || numbers[3] == 0) base::fail_input("must have a width and a height of at least 1");
    return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

void print_pair(const PairResult& pair) {
    constexpr std::size_t shown_clusters = 3;
    const gates::Comparison& comparison = pair.comparison;
    const char* verdict = comparison.passed                          ? "PASS"
                          : pair.status == PairResult::Status::error ? "ERROR"
                                                                     : "FAIL";
    base::print_line(base::format("{} {}: {}", verdict, pair.name, gates::summary_of(pair)));
    if (comparison.likely_cause) base::print_line("  likely cause: " + comparison.likely_cause->text);
    for (std::size_t i = 0; !comparison.passed && i < std::min(comparison.clusters.size(), shown_clusters);
         ++i) {
        const gates::Rect& box = comparison.clusters[i].bounds;
        base::print_line(base::format("  cluster {} of {}: {} pixels in {},{},{},{}", i + 1,
                                      comparison.cluster_count, comparison.clusters[i].pixels, box.x, box.y,
                                      box.width, box.height));
    }
    for (const std::string& note : comparison.notes) base::print_line("  note: " + note);
    if (!pair.diff.empty()) base::print_line(base::format("  diff image: {}", pair.diff));
}

ExitCode finish_files(const Settings& settings, const PairResult& pair) {
    if (!settings.json.empty()) {
        base::Json json;
        json["schemaVersion"] = base::versions::compare;
        json.update(gates::json_of(pair.comparison));
        base::write_json(settings.json, json);
    }
    print_pair(pair);
    return pair.comparison.passed ? ExitCode::passed : ExitCode::gate_failed;
}

ExitCode finish_folders(const Settings& settings, const std::vector<PairResult>& pairs) {
    std::size_t passed = 0;
    std::size_t errors = 0;
    for (const PairResult& pair : pairs) {
        passed += pair.comparison.passed ? 1 : 0;
        errors += pair.status == PairResult::Status::error ? 1 : 0;
        if (!pair.comparison.passed || !pair.comparison.notes.empty()) print_pair(pair);
    }
    if (!settings.json.empty()) {
        base::Json json;
        json["schemaVersion"] = base::versions::compare;
        json["passed"] = passed == pairs.size();
        for (const PairResult& pair : pairs) json["results"].push_back(gates::json_of(pair));
        base::write_json(settings.json, json);
    }
    base::print_line(base::format("{} {} of {} images passed", passed == pairs.size() ? "PASS" : "FAIL",
                                  passed, pairs.size()));
    if (errors > 0) {
        const auto first =
            std::find_if(pairs.begin(), pairs.end(), [](const auto& pair) { return !pair.error.empty(); });
        base::fail_input("{} of {} could not be compared. The first: {}", errors, pairs.size(), first->error);
    }
    return passed == pairs.size() ? ExitCode::passed : ExitCode::gate_failed;
}

// Removes the verdicts of an earlier run, and returns the folder for the reports if there is one.
std::unique_ptr<gates::OutputFolder> drop_verdicts(const Settings& settings) {
    const std::vector inputs = {settings.expected, settings.actual, settings.rule.mask};
    gates::drop_earlier_result(settings.json, gates::ResultKind::comparison, inputs);
    if (settings.report.empty()) return nullptr;
    return std::make_unique<gates::OutputFolder>(settings.report, inputs, gates::OutputFolder::Frames::none);
}

// Refuses outputs that would cost the user a file.
void check_outputs(const Settings& settings) {
    for (const base::Path* input : {&settings.expected, &settings.actual, &settings.rule.mask}) {
        base::refuse_overwriting(*input, settings.json);
        base::refuse_overwriting(*input, settings.diff);
    }
    if (settings.json.empty()) return;
    if (base::extension_of(settings.json) == ".png") {
        base::fail_input("{}: the third argument names the JSON result. For a diff image, use --diff.",
                         settings.json);
    }
    std::error_code ignored;
    if (!settings.diff.empty() && weakly_canonical(absolute(settings.json), ignored) ==
                                      weakly_canonical(absolute(settings.diff), ignored)) {
        base::fail_input("{}: is both the JSON result and the diff image. Give them different paths.",
                         settings.json);
    }
    const auto is_json = [&](const char* name) {
        return gates::lies_in(settings.json, settings.report / name);
    };
    if (!settings.report.empty() &&
        (is_json(gates::report_file) ||
         std::any_of(gates::presentation_files.begin(), gates::presentation_files.end(), is_json))) {
        base::fail_input("{}: is both the JSON result and a file of --report. Give the result another name.",
                         settings.json);
    }
    gates::check_result_path(settings.json, gates::ResultKind::comparison);
}

ExitCode run(const Settings& settings) {
    const std::unique_ptr<gates::OutputFolder> report = drop_verdicts(settings);
    check_outputs(settings);
    if (report) gates::check_reports(*report);
    std::error_code ignored;
    const bool folders = is_directory(settings.expected, ignored) || is_directory(settings.actual, ignored);
    const gates::CompareOptions options = settings.rule.load();
    const std::vector<PairResult> pairs =
        folders
            ? gates::compare_folders(settings.expected, settings.actual, options, settings.diff)
            : std::vector{gates::compare_files(settings.expected, settings.actual, options, settings.diff)};
    if (report) {
        gates::report_pairs(*report, settings.actual, pairs, options);
        base::print_line(base::format("Report: {}", settings.report / "report.html"));
    }
    return folders ? finish_folders(settings, pairs) : finish_files(settings, pairs.front());
}

}  // namespace

gates::CompareOptions CompareSettings::load() const {
    gates::CompareOptions options = limits;
    if (!mask.empty()) options.mask = gates::read_mask(mask);
    return options;
}

void add_compare_options(Command& command, CompareSettings& settings) {
    gates::CompareOptions& limits = settings.limits;
    command
        .option("--tolerance", "N", limits.tolerance,
                "A pixel differs when a channel is off by more than this")
        .range(0, 255);
    command
        .option("--max-fraction", "F", limits.max_fraction,
                "Fail when more than this share of pixels differs")
        .range(0, 1);
    command.option("--max-cluster", "N", limits.max_cluster,
                   "Also fail when more than N differing pixels touch");
    command.option("--mask", "PNG", settings.mask, "Leave out the pixels that are not black in this image");
    const auto add_rect = [&limits](const std::string& text) { limits.ignore.push_back(parse_rect(text)); };
    command.option("--ignore", "X,Y,W,H", add_rect, "Leave out this rectangle").repeatable();
}

void add_compare(Program& program) {
    Command& command =
        program.command("compare", "Compare two PNGs, or two folders of them",
                        "acrender compare expected.png actual.png result.json --diff diff.png");
    command.aliases = {"compare-screenshots"};
    auto& settings = command.state<Settings>();
    command.positional("EXPECTED", settings.expected, "The PNG or folder that is known to be right");
    command.positional("ACTUAL", settings.actual, "The PNG or folder to check");
    command.positional("OUT_JSON", settings.json, "Write the result here").optional();
    add_compare_options(command, settings.rule);
    command.option("--diff", "PATH", settings.diff,
                   "Write a diff image if pixels differ; for folders, a folder of them");
    command.option("--report", "DIR", settings.report, "Write HTML, JUnit, Markdown and JSON reports here");
    command.on_misuse = [&settings] { drop_verdicts(settings); };
    command.action = [&settings] { return run(settings); };
}

}  // namespace acrender::cli
