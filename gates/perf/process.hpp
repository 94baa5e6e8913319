// What the operating system knows about this process, and a way to run another.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace acrender::perf {

// Each is missing where the kernel does not report it.
struct ProcessMemory {
    std::optional<double> resident_mib = {};
    std::optional<double> anonymous_mib = {};
};

ProcessMemory process_memory();

// The processor's model and the number of cores that this process may use.
std::string processor_name();

// The file that this process runs.
std::string own_program();

struct ProcessOutput {
    int exit_code = 0;
    std::string text = {};
};

// Collects a program's standard output. Exit 2 if it cannot be started, and exit 3 if a signal ends it.
ProcessOutput run_process(std::vector<std::string> command);

}  // namespace acrender::perf
