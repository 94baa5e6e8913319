// What tests need from outside: folders, public test data and the acrender program.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace acrender::test {

// The checkout. ACRENDER_SOURCE_DIR overrides it when the tests run on another machine.
base::Path source_dir();

// The folder that holds bin/ and fixtures/.
base::Path build_dir();

// `relative` under ACRENDER_TEST_DATA. Without that variable, reports the test as skipped.
std::optional<base::Path> test_data(const base::Path& relative);

// An empty folder that is removed with its contents.
class ScratchDir {
public:
    ScratchDir();
    ScratchDir(const ScratchDir&) = delete;
    ScratchDir& operator=(const ScratchDir&) = delete;
    ~ScratchDir();

    const base::Path& path() const { return path_; }
    base::Path operator/(const base::Path& name) const { return path_ / name; }

private:
    base::Path path_;
};

std::string read_text(const base::Path& path);

// The error that `action` throws; the test fails if there is none.
base::Error error_of(const std::function<void()>& action);

struct ProcessResult {
    int exit_code = 0;  // 128 + the signal for a process that was killed
    std::string out;
    std::string err;
};

// Runs a program in `folder`, with `variables` ("NAME=value") added to its environment.
ProcessResult run_program(const base::Path& folder, const std::vector<std::string>& command,
                          const std::vector<std::string>& variables = {});
ProcessResult run_acrender(const base::Path& folder, std::vector<std::string> arguments,
                           const std::vector<std::string>& variables = {});

}  // namespace acrender::test
