#include "cli/commands.hpp"

int main(int argc, char** argv) { return acrender::cli::make_program().run(argc, argv); }
