// The one error type: an exit code and a message for a person.
#pragma once

#include <stdexcept>
#include <string>

#include "core/base/text.hpp"

namespace acrender::base {

enum class ExitCode { passed = 0, gate_failed = 1, bad_input = 2, run_broke = 3, unsupported = 4 };

class Error : public std::runtime_error {
public:
    Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
    ExitCode code() const { return code_; }

private:
    ExitCode code_;
};

// Exit 2. The message names the file, the cause and the remedy.
template <class... Args>
[[noreturn]] void fail_input(Pattern<Args...> pattern, const Args&... arguments) {
    throw Error(ExitCode::bad_input, base::format(pattern, arguments...));
}

// Exit 3: device lost, time-out, validation error, output not writable.
template <class... Args>
[[noreturn]] void fail_run(Pattern<Args...> pattern, const Args&... arguments) {
    throw Error(ExitCode::run_broke, base::format(pattern, arguments...));
}

// Exit 4: the backend or device is missing or below the floor.
template <class... Args>
[[noreturn]] void fail_unsupported(Pattern<Args...> pattern, const Args&... arguments) {
    throw Error(ExitCode::unsupported, base::format(pattern, arguments...));
}

}  // namespace acrender::base
