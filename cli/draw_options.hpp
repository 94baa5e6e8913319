// The subject and the options of each command that draws checkpoints.
#pragma once

#include "cli/program.hpp"
#include "gates/replay/replay.hpp"

namespace acrender::cli {

// Adds the arguments that name a subject, if any, to a command. Call the result after parsing.
using SubjectProvider = std::function<std::function<gates::SubjectSource()>(Command&)>;

// SCENE and the import options.
SubjectProvider scene_provider();

// --backend and its variable, stored as "vk" or "gl". The second form is repeatable.
void add_backend_option(Command& command, std::string& backend);
void add_backend_option(Command& command, std::vector<std::string>& backends);

// --checkpoint, --shard, --size, --msaa, --sampling, --day-group, --device, --validate, --plain-textures,
// --arena-budget, --disable and --timeout.
void add_draw_options(Command& command, gates::DrawSettings& settings);

// acrender-out/SCENE/LEAF
base::Path default_output(const gates::SubjectSource& source, const std::string& leaf);

void add_replay(Program& program, const SubjectProvider& provider);
void add_gate(Program& program, const SubjectProvider& provider);
void add_approve(Program& program);
void add_merge(Program& program);

// Every command that works on any subject, or on the runs of one.
void add_subject_commands(Program& program, const SubjectProvider& provider);

}  // namespace acrender::cli
