// A folder with a tiny scene, in which tests run the program as a user would.
#pragma once

#include <catch2/catch.hpp>
#include <cstdlib>
#include <map>

#include "tests/support/environment.hpp"

namespace acrender::test {

// `usual`, unless the variable asks for another number.
inline long count_from(const char* variable, long usual) {
    const char* setting = std::getenv(variable);
    return setting != nullptr ? std::strtol(setting, nullptr, 10) : usual;
}

struct Workspace : ScratchDir {
    using Files = std::map<std::string, std::string>;

    void write_scene(const base::Path& name, int checkpoints, const std::string& color = "#c04020") const {
        std::string list;
        for (int i = 0; i < checkpoints; ++i) {
            list += base::format(R"({}{{"name": "c{}", "camera": {{"position": [{}, 2, 3]}}}})",
                                 i > 0 ? "," : "", i, i * 0.05);
        }
        base::write_file(*this / name, base::format(R"({{
            "models": {{"box": {{"shape": "box", "material": {{"color": "{}"}}}}}},
            "defaults": {{"size": [48, 32], "instances": [{{"model": "box"}}]}}, "checkpoints": [{}]}})",
                                                    color, list));
    }

    // `line` is for the shell, and finds the program as $ACRENDER.
    ProcessResult shell(const std::string& line) const {
        return run_program(path(), {"bash", "-c", line},
                           {"ACRENDER=" + (build_dir() / "bin/acrender").native()});
    }

    void succeed(const std::string& arguments) const {
        const ProcessResult result = shell("\"$ACRENDER\" " + arguments);
        CAPTURE(arguments, result.out, result.err);
        REQUIRE(result.exit_code == 0);
    }

    // What lies under final names in a folder: everything but hidden files.
    Files files_in(const base::Path& folder) const {
        Files files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(*this / folder)) {
            const std::string name = entry.path().lexically_relative(*this / folder);
            if (entry.is_regular_file() && ("/" + name).find("/.") == std::string::npos)
                files[name] = read_text(entry.path());
        }
        return files;
    }
};

}  // namespace acrender::test
