#include "gates/gate/approve.hpp"

#include "backends/registry.hpp"
#include "cli/draw_options.hpp"

namespace acrender::cli {

namespace {

base::ExitCode run(const gates::ApproveSettings& settings) {
    constexpr std::array<const char*, 4> verbs = {"added", "replaced", "removed", "unchanged"};
    const gates::Approval approval = gates::approve(settings);
    std::array<std::size_t, verbs.size()> counts{};
    for (const gates::Approval::Change& change : approval.changes) {
        const auto action = static_cast<std::size_t>(change.action);
        ++counts.at(action);
        if (change.action == gates::Approval::Action::unchanged) continue;
        base::print_line(base::format("{:<9}{}{}{}", verbs.at(action), change.checkpoint,
                                      change.detail.empty() ? "" : ": ", change.detail));
    }
    for (const std::string& warning : approval.warnings) base::warn(warning);
    base::print_line(base::format("{} {}: {} added, {} replaced, {} removed, {} unchanged",
                                  settings.dry_run ? "Would approve into" : "Approved into",
                                  settings.expected, counts[0], counts[1], counts[2], counts[3]));
    return base::ExitCode::passed;
}

}  // namespace

void add_approve(Program& program) {
    Command& command = program.command("approve", "Make a run's images the baseline",
                                       "acrender approve run --expected expected --checkpoint 'harbour*'");
    auto& settings = command.state<gates::ApproveSettings>();
    command.positional("RUN_DIR", settings.run, "The folder that gate, merge or replay wrote");
    command.option("--expected", "DIR", settings.expected, "The baseline to create or change").required();
    command.option("--checkpoint", "GLOB", settings.globs, "Approve only the checkpoints whose names match");
    const auto backend = [&settings](const std::string& text) {
        settings.backend = backends::canonical_name(text);
    };
    command.option("--backend", "B", backend, "Whose images to take").shows_default("the run's first");
    command.flag("--prune", settings.prune, "Also remove obsolete entries that may be another scene's");
    command.flag("--dry-run", settings.dry_run, "Show what would change, and change nothing");
    command.action = [&settings] { return run(settings); };
}

}  // namespace acrender::cli
