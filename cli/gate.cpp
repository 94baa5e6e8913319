#include "gates/gate/gate.hpp"

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/compare_options.hpp"
#include "cli/draw_options.hpp"
#include "gates/report/reports.hpp"

namespace acrender::cli {

namespace {

struct Settings {
    gates::GateSettings gate;
    std::vector<std::string> backends;
    CompareSettings rule = {.limits = gate.limits, .mask = {}};
};

base::ExitCode run(const gates::SubjectSource& source, const Settings& given, bool fraction_given) {
    gates::GateSettings settings = given.gate;
    if (!given.backends.empty()) settings.backends = given.backends;
    if (settings.out.empty()) settings.out = default_output(source, "gate");
    settings.limits = given.rule.limits;
    settings.mask = given.rule.mask;
    if (settings.draw.options.render.samples > 1 && !fraction_given)
        settings.limits.max_fraction = gates::msaa_max_fraction;
    const gates::Run result = gates::gate(source, backends::open_device, settings);
    base::print_line(gates::terminal_report(result, settings.out));
    return result.passed() ? base::ExitCode::passed : base::ExitCode::gate_failed;
}

}  // namespace

void add_gate(Program& program, const SubjectProvider& provider) {
    Command& command = program.command(
        "gate", "Check each backend against the other and against a baseline, and say what broke",
        "acrender gate scene.bin --expected expected --out run");
    auto& settings = command.state<Settings>();
    gates::GateSettings& gate = settings.gate;
    const auto subject = provider(command);
    command.option("--expected", "DIR", gate.expected, "The baseline: a PNG for each checkpoint");
    command.option("--out", "DIR", gate.out, "Where the images and reports go")
        .shows_default("acrender-out/SCENE/gate");
    add_backend_option(command, settings.backends);
    command.option("--rules", "FILE", gate.rules, "Masks, other limits and expected failures, as JSON");
    command.flag("--self-test", gate.self_test,
                 "Also plant faults, and report which ones the checkpoints and limits catch");
    const auto repeat = [&gate](const std::string& text) { gate.always_repeat = text == "all"; };
    command.option("--repeat", "WHICH", repeat, "Which checkpoints to draw twice, to tell noise from change")
        .choices({"all", "failed"})
        .shows_default("all");
    command.option("--bisect", "N", gate.bisections,
                   "Trace the first N differential failures to a pass and a draw");
    const auto plant = [&gate](const std::string& text) { gate.planted = gates::parse_fault(text); };
    command.option("--plant", "FAULT[@DRAW]", plant,
                   "Break the last backend on purpose, such as with wrong-blend@3");
    add_draw_options(command, gate.draw);
    add_compare_options(command, settings.rule);
    Argument& fraction =
        *std::find_if(command.arguments.begin(), command.arguments.end(),
                      [](const Argument& argument) { return argument.names == "--max-fraction"; });
    fraction.default_text += base::format(", or {} with MSAA", gates::msaa_max_fraction);
    command.on_misuse = [&gate, subject] {
        const gates::OutputFolder without_verdict(
            gate.out.empty() ? default_output(subject(), "gate") : gate.out, {});
    };
    command.action = [&settings, &fraction, subject] { return run(subject(), settings, fraction.given); };
}

}  // namespace acrender::cli
