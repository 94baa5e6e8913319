#include <acrender/cli/run.hpp>

#include "still_life.hpp"

int main(int argc, char** argv) { return acrender::cli::run(argc, argv, StillLife()); }
