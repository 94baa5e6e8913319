#include "backends/registry.hpp"
#include "cli/draw_options.hpp"
#include "gates/report/output_folder.hpp"

namespace acrender::cli {

void add_replay(Program& program, const SubjectProvider& provider) {
    Command& command = program.command("replay", "Draw each checkpoint and save it as a PNG",
                                       "acrender replay scene.bin --backend gl --out frames");
    auto& settings = command.state<gates::ReplaySettings>();
    const auto subject = provider(command);
    add_backend_option(command, settings.backend);
    command.option("--out", "DIR", settings.out, "Where the PNGs and manifest.json go")
        .shows_default("acrender-out/SCENE/BACKEND");
    add_draw_options(command, settings.draw);
    command.flag("--dump-passes", settings.dump_passes, "Also save each pass's attachments under DIR/passes");
    command.on_misuse = [&settings, subject] {
        const gates::OutputFolder without_verdict(
            settings.out.empty() ? default_output(subject(), settings.backend) : settings.out, {});
    };
    command.action = [&settings, subject] {
        const gates::SubjectSource source = subject();
        if (settings.out.empty()) settings.out = default_output(source, settings.backend);
        const gates::Run run = gates::replay(source, backends::open_device, settings);
        for (const std::string& note : run.notes) base::print_line("note: " + note);
        const std::size_t count = run.checkpoints.size();
        base::print_line(base::format("Wrote {} checkpoint{} to {} ({} on {})", count, count == 1 ? "" : "s",
                                      settings.out, settings.backend, run.devices[0].device));
        return base::ExitCode::passed;
    };
}

}  // namespace acrender::cli
