// The acrender program. Each command lives in the file of its name.
#pragma once

#include "cli/program.hpp"

namespace acrender::cli {

Program make_program();

void add_bake(Program& program);
void add_inspect(Program& program);
void add_unpack(Program& program);
void add_compare(Program& program);
void add_probe(Program& program);

}  // namespace acrender::cli
