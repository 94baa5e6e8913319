// Ends commands at seeded moments. ACRENDER_KILLS is how often, for each of them.
#include <chrono>

#include "core/base/random.hpp"
#include "gates/gate/baseline.hpp"
#include "gates/report/run_reader.hpp"
#include "tests/faults/workspace.hpp"

using namespace acrender;

namespace {

// Two scenes, 0.json and 1.json, that differ in every image.
struct Kills : test::Workspace {
    Kills() {
        write_scene("0.json", 24);
        write_scene("1.json", 20, "#2040c0");
    }

    // Runs the command for each scene in turn, and `check` after each attempt. Every fourth is a Ctrl-C.
    void interrupt(const std::function<std::string(int scene)>& arguments,
                   const std::function<void()>& check) const {
        const auto start = std::chrono::steady_clock::now();
        succeed(arguments(1));
        std::chrono::duration<double> longest = std::chrono::steady_clock::now() - start;
        base::Random random(1);
        const long wanted = test::count_from("ACRENDER_KILLS", 6);
        for (long kills = 0, attempt = 0; kills < wanted; ++attempt) {
            REQUIRE(attempt < 100 + wanted * 10);
            const std::string line =
                base::format("timeout --foreground --preserve-status -s {} {:.5f} \"$ACRENDER\" {}; exit $?",
                             attempt % 4 == 3 ? "INT" : "KILL", longest.count() * random.between(0.1F, 1),
                             arguments(static_cast<int>(attempt % 2)));
            const test::ProcessResult result = shell(line);
            CAPTURE(line, result.err, result.exit_code);
            REQUIRE((result.exit_code == 0 || result.exit_code == 130 || result.exit_code == 137));
            // About one run in five gets to its end, however busy the machine is.
            longest *= result.exit_code == 0 ? 0.85 : 1.04;
            kills += result.exit_code == 0 ? 0 : 1;
            check();
        }
        succeed(arguments(0));
    }
};

}  // namespace

TEST_CASE_METHOD(Kills, "a killed bake leaves the old scene file or the new one") {
    succeed("bake 0.json -o 0.bin");
    succeed("bake 1.json -o 1.bin");
    interrupt([](int scene) { return base::format("bake {}.json -o out/scene.bin", scene); },
              [&] {
                  const Files files = files_in("out");
                  REQUIRE(files.size() == 1);
                  REQUIRE((files.at("scene.bin") == test::read_text(*this / "0.bin") ||
                           files.at("scene.bin") == test::read_text(*this / "1.bin")));
              });
}

TEST_CASE_METHOD(Kills, "a killed replay leaves whole images of one run, and a manifest that is true") {
    succeed("replay 0.json --out 0");
    succeed("replay 1.json --out 1");
    const std::array<Files, 2> whole = {files_in("0"), files_in("1")};
    base::write_file(*this / "out/notes.txt", "mine");
    interrupt([](int scene) { return base::format("replay {}.json --out out", scene); },
              [&] {
                  Files files = files_in("out");
                  REQUIRE(files["notes.txt"] == "mine");
                  files.erase("notes.txt");
                  if (files.erase("manifest.json") != 0) {
                      const gates::Run run = gates::read_run(*this / "out");
                      for (const auto& file : run.files) gates::read_run_file(*this / "out", run, file.first);
                      if (run.complete) REQUIRE(files.size() == (run.scene == "0" ? 24 : 20));
                  }
                  REQUIRE(std::any_of(whole.begin(), whole.end(), [&](const Files& run) {
                      return std::includes(run.begin(), run.end(), files.begin(), files.end());
                  }));
              });
    remove(*this / "out/notes.txt");
    CHECK((files_in("out") == whole[0]));
    CHECK(shell("ls -A out | grep '^[.]'").out.empty());
}

TEST_CASE_METHOD(Kills, "a killed approve leaves the old baseline or the new one") {
    // With a folder of the user's in it, the baseline is changed in place instead of being swapped.
    const std::string mine = GENERATE("notes.txt", "masks/notes.txt");
    base::write_file(*this / "expected" / mine, "mine");
    write_scene("1.json", 24, "#2040c0");
    const auto approve = [](int scene) { return base::format("approve {} --expected expected", scene); };
    const auto as_gate_reads_it = [&] {
        Files files = files_in("expected");
        const gates::Baseline baseline(*this / "expected");
        for (const auto& [name, entry] : baseline.entries())
            files[entry.file] = test::read_text(baseline.locate(entry.file, entry.file_hash));
        return files;
    };
    std::array<Files, 2> whole;
    for (const int scene : {1, 0}) {
        succeed(base::format("replay {0}.json --out {0}", scene));
        succeed(approve(scene));
        whole.at(scene) = files_in("expected");
    }
    interrupt(approve, [&] {
        const Files files = as_gate_reads_it();
        REQUIRE((files == whole[0] || files == whole[1]));
    });
    CHECK((files_in("expected") == whole[0]));
}
