#include "gates/perf/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"

namespace acrender::perf {

namespace {

// Files of /proc and pipes have no size to map. Closes the descriptor.
std::string drain(int descriptor) {
    std::string text;
    std::array<char, 16384> buffer;
    for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size()))) > 0;) {
        text.append(buffer.data(), static_cast<std::size_t>(size));
    }
    close(descriptor);
    return text;
}

std::string read_proc(const char* path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor < 0 ? "" : drain(descriptor);
}

// The sum of the lines "KEY 123 kB".
std::optional<double> total_mib(const std::string& text, std::string_view key) {
    std::optional<double> total;
    for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
        const auto kib = std::strtoull(text.c_str() + at + key.size(), nullptr, 10);
        total = total.value_or(0) + static_cast<double>(kib) / 1024;
    }
    return total;
}

}  // namespace

ProcessMemory process_memory() {
    const std::string mappings = read_proc("/proc/self/smaps");
    return {total_mib(mappings, "\nRss:"), total_mib(mappings, "\nAnonymous:")};
}

std::string processor_name() {
    const std::string info = read_proc("/proc/cpuinfo");
    std::string model = "unknown processor";
    if (const std::size_t at = info.find(": ", info.find("\nmodel name")); at != std::string::npos) {
        model = info.substr(at + 2, info.find('\n', at) - at - 2);
    }
    return base::format("{}, {} cores", model, base::core_count());
}

std::string own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

ProcessOutput run_process(std::vector<std::string> command) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) base::fail_run("no pipe is available: {}.", std::strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    std::string text = drain(ends[0]);
    if (error != 0) {
        base::fail_input("{}: cannot be run: {}. Name a program that has the perf command.", command[0],
                         std::strerror(error));
    }
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        base::fail_run("{}: its exit code is lost: {}.", command[0], std::strerror(errno));
    if (WIFSIGNALED(status)) base::fail_run("{}: was ended by signal {}.", command[0], WTERMSIG(status));
    return {WEXITSTATUS(status), std::move(text)};
}

}  // namespace acrender::perf
