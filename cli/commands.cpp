#include "cli/commands.hpp"

namespace acrender::cli {

Program make_program() {
    Program program(
        "acrender", ACRENDER_VERSION,
        "Replays scenes on OpenGL and Vulkan without a display, and gates on their pixels and speed.");
    add_compare(program);
    return program;
}

}  // namespace acrender::cli
