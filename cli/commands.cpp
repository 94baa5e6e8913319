#include "cli/commands.hpp"

#include "cli/draw_options.hpp"
#include "core/import/json_forms.hpp"
#include "core/scene/chunks.hpp"

namespace acrender::cli {

Program make_program() {
    Program program(
        "acrender",
        base::format("{} (scene file format {}, JSON scene schema {})", ACRENDER_VERSION,
                     scene::format_version, importer::json_scene_version),
        "Replays scenes on OpenGL and Vulkan without a display, and gates on their pixels and speed.");
    add_subject_commands(program, scene_provider());
    add_compare(program);
    add_bake(program);
    add_inspect(program);
    add_unpack(program);
    add_probe(program);
    return program;
}

}  // namespace acrender::cli
