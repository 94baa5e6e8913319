#include "cli/run.hpp"

#include "cli/commands.hpp"
#include "cli/draw_options.hpp"
#include "cli/import_options.hpp"
#include "cli/perf.hpp"

namespace acrender::cli {

namespace {

// The examples are written for acrender and a scene file.
void adapt_example(std::string& example, const std::string& program) {
    constexpr std::string_view scene = " scene.bin";
    if (const std::size_t at = example.find(scene); at != std::string::npos) example.erase(at, scene.size());
    example.replace(0, example.find(' '), program);
}

}  // namespace

void add_subject_commands(Program& program, const SubjectProvider& provider) {
    add_replay(program, provider);
    add_gate(program, provider);
    add_approve(program);
    add_merge(program);
    add_perf(program, provider);
    add_perf_compare(program);
    add_perf_ab(program, provider);
}

int run(int argc, const char* const* argv, const render::Subject& subject) {
    Program program(
        argc > 0 ? base::Path(argv[0]).filename().native() : subject.name(),
        "with acrender " ACRENDER_VERSION,
        base::format("Draws {} on OpenGL and Vulkan without a display, and gates on it.", subject.name()));
    add_subject_commands(program, [&subject](Command& command) {
        auto& options = command.state<importer::ImportOptions>();
        add_import_options(command, options);
        return [&subject, &options] {
            gates::SubjectSource source = gates::source_of(subject);
            source.allowed_dirs = options.allowed_dirs;
            return source;
        };
    });
    add_compare(program);
    add_probe(program);
    for (Command& command : program.commands) adapt_example(command.example, program.name);
    return program.run(argc, argv);
}

}  // namespace acrender::cli
