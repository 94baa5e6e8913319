// Times whole processes of acrender and its peers in turn, and prints Markdown. bench/compare runs it.
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>

#include "bench/compare_inputs.hpp"
#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/image/png.hpp"

namespace acrender::bench {

namespace {

using base::format;
using base::Path;
using base::print_line;
using Command = std::vector<std::string>;
using Job = std::function<void()>;

struct Setup {
    std::string acrender;
    std::string odiff;
    std::string blazediff;
    Path work;
    Path game;
    Path ui;
};

struct Size {
    const char* name;
    std::uint32_t width;
    std::uint32_t height;
    int rounds;
};
constexpr Size sizes[] = {{"720p", 1280, 720, 11}, {"1080p", 1920, 1080, 7}, {"4K", 3840, 2160, 3}};
constexpr const char* kinds[] = {"game", "UI"};

// Returns the peak memory in MiB. Only a verdict counts as a run.
double run(const Command& command, const Path& input = "/dev/null") {
    std::vector<char*> arguments;
    for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = 0;
    rusage usage{};
    const bool ran = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0 &&
                     wait4(child, &status, 0, &usage) == child && WIFEXITED(status);
    posix_spawn_file_actions_destroy(&actions);
    constexpr int odiff_found_differences = 22;
    if (!ran || (WEXITSTATUS(status) > 1 && WEXITSTATUS(status) != odiff_found_differences)) {
        base::fail_run("{} gave no verdict on {}.", command.front(), command.back());
    }
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

// A child's peak memory starts at its parent's, so whatever holds images runs in a process of its own.
void in_child(const Job& job) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        job();
        std::fflush(stdout);
        _exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    if (status != 0) base::fail_run("The images could not be made.");
}

// The median time of each job in milliseconds. They take turns, so that all meet the same noise.
std::vector<double> race(const std::vector<Job>& jobs, int rounds) {
    std::vector<std::vector<double>> times(jobs.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            const auto start = std::chrono::steady_clock::now();
            jobs[i]();
            times[i].push_back(
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        }
    }
    std::vector<double> medians;
    for (std::vector<double>& samples : times) {
        std::sort(samples.begin(), samples.end());
        medians.push_back(samples[samples.size() / 2]);
    }
    return medians;
}

// The first time is acrender's.
double lead(const std::vector<double>& times) {
    return *std::min_element(times.begin() + 1, times.end()) / times[0];
}

std::string cells(const std::vector<double>& times) {
    std::string text;
    for (const double time : times) text += format(" {:.{}f} |", time, time < 100 ? 1 : 0);
    return text + format(" **{:.1f}x** |", lead(times));
}

image::Image frame(const Setup& setup, std::string_view kind, const Size& size) {
    return resized(image::read_png(kind == "game" ? setup.game : setup.ui), size.width, size.height);
}

Path inputs(const Setup& setup, std::string_view kind, const Size& size) {
    Path folder = setup.work / format("{}-{}", kind, size.name);
    if (!exists(folder)) in_child([&] { write_variants(frame(setup, kind, size), folder); });
    return folder;
}

Command our_command(const Setup& setup, const Path& expected, const Path& actual, const Path& diff) {
    Command command = {setup.acrender, "compare", expected, actual};
    if (!diff.empty()) command.insert(command.end(), {"--diff", diff});
    return command;
}

Command peer_command(const std::string& peer, const Path& expected, const Path& actual, const Path& diff) {
    Command command = {peer, expected, actual};
    if (!diff.empty()) command.push_back(diff);
    return command;
}

std::vector<double> race_pair(const Setup& setup, const Path& expected, const Path& actual, bool diff,
                              int rounds) {
    const auto output = [&](const char* name) { return diff ? setup.work / name : Path(); };
    return race({[&] { run(our_command(setup, expected, actual, output("ours.png"))); },
                 [&] { run(peer_command(setup.odiff, expected, actual, output("odiff.png"))); },
                 [&] { run(peer_command(setup.blazediff, expected, actual, output("blazediff.png"))); }},
                rounds);
}

void time_pairs(const Setup& setup) {
    constexpr struct {
        const char* name;
        const char* expected;
        const char* actual;
        bool ordinary;
    } changes[] = {{"identical", "base.png", "identical.png", false},
                   {"re-encoded", "base.png", "re-encoded.png", true},
                   {"30 pixels", "base.png", "few.png", true},
                   {"heavy", "base.png", "heavy.png", false},
                   {"own, 30 pixels", "own-base.png", "own-few.png", false}};
    print_line(
        "| Frame | Pair | acrender | odiff | BlazeDiff | Lead | acrender, diff | odiff, diff | BlazeDiff, "
        "diff | Lead |");
    print_line("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    double log_sums[2] = {};
    int ordinary = 0;
    for (const char* kind : kinds) {
        for (const Size& size : sizes) {
            const Path folder = inputs(setup, kind, size);
            for (const auto& change : changes) {
                std::string line = format("| {} {} | {} |", kind, size.name, change.name);
                for (const bool diff : {false, true}) {
                    const auto times =
                        race_pair(setup, folder / change.expected, folder / change.actual, diff, size.rounds);
                    line += cells(times);
                    if (change.ordinary) log_sums[diff ? 1 : 0] += std::log(lead(times));
                }
                ordinary += change.ordinary ? 1 : 0;
                print_line(line);
            }
        }
    }
    print_line(format(
        "\nGeometric mean of the re-encoded and 30-pixel pairs: {:.1f}x, and {:.1f}x with a diff image.",
        std::exp(log_sums[0] / ordinary), std::exp(log_sums[1] / ordinary)));
}

// The peers take no folders. Each gets a process for each pair on every core, and odiff also a server on
// every core, which has no way to leave out the diff image.
std::vector<double> race_folders(const Setup& setup, const Path& folder, std::size_t pairs, bool diff) {
    const auto file = [&](const char* side, std::size_t i) { return folder / side / format("{}.png", i); };
    const auto output = [&](std::size_t i) { return diff ? file("peer-diffs", i) : Path(); };
    create_directories(folder / "peer-diffs");
    const unsigned servers = base::core_count();
    for (unsigned server = 0; server < servers; ++server) {
        std::string requests;
        for (std::size_t i = server; i < pairs; i += servers) {
            requests += format(R"({{"requestId":{},"base":"{}","compare":"{}","output":"{}"}})", i,
                               file("expected", i), file("actual", i), file("peer-diffs", i)) +
                        '\n';
        }
        base::write_file(folder / format("requests-{}", server), requests);
    }
    const auto each_pair = [&](const std::string& peer) {
        base::parallel_for(pairs, [&](std::size_t i) {
            run(peer_command(peer, file("expected", i), file("actual", i), output(i)));
        });
    };
    const auto serve = [&](std::size_t server) {
        run({setup.odiff, "--server"}, folder / format("requests-{}", server));
    };
    return race({[&] {
                     run(our_command(setup, folder / "expected", folder / "actual",
                                     diff ? folder / "diffs" : Path()));
                 },
                 [&] { each_pair(setup.odiff); }, [&] { base::parallel_for(servers, serve); },
                 [&] { each_pair(setup.blazediff); }},
                1);
}

void time_folders(const Setup& setup) {
    constexpr std::size_t pairs = 200;
    // None is identical, which would flatter acrender.
    constexpr const char* mix[] = {"re-encoded.png", "few.png", "re-encoded.png", "few.png", "heavy.png"};
    print_line(
        "| 200 pairs | Diff images | acrender | odiff | odiff --server | BlazeDiff | Lead "
        "|\n|---|---|--:|--:|--:|--:|--:|");
    for (const char* kind : kinds) {
        const Path folder = inputs(setup, kind, sizes[0]);
        for (const char* side : {"expected", "actual"}) create_directories(folder / side);
        for (std::size_t i = 0; i < pairs; ++i) {
            create_hard_link(folder / "base.png", folder / "expected" / format("{}.png", i));
            create_hard_link(folder / mix[i % std::size(mix)], folder / "actual" / format("{}.png", i));
        }
        for (const bool diff : {false, true}) {
            print_line(format("| {} {} | {} |{}", kind, sizes[0].name, diff ? "yes" : "no",
                              cells(race_folders(setup, folder, pairs, diff))));
        }
    }
}

void measure_limits(const Setup& setup) {
    print_line("| Pair | ms | ns a pixel | Peak MiB | Peak MiB, diff |\n|---|--:|--:|--:|--:|");
    const auto measure = [&](const std::string& name, const Path& expected, const Path& actual,
                             double pixels) {
        double memory = 0;
        const double time = race({[&] { memory = run(our_command(setup, expected, actual, {})); }}, 1)[0];
        print_line(format("| {} | {:.0f} | {:.1f} | {:.0f} | {:.0f} |", name, time, time * 1e6 / pixels,
                          memory, run(our_command(setup, expected, actual, setup.work / "ours.png"))));
    };
    const Path folder = inputs(setup, "game", sizes[2]);
    measure("game 4K, heavy", folder / "base.png", folder / "heavy.png", sizes[2].width * sizes[2].height);
    const Path black = setup.work / "black.png";
    const Path checked = setup.work / "checked.png";
    const Path dotted = setup.work / "dotted.png";
    for (const std::uint32_t side : {4096, 8192, 16384}) {
        in_child([&] {
            write_pattern(black, side, [](std::uint32_t /*x*/, std::uint32_t /*y*/) { return false; });
            write_pattern(checked, side, [](std::uint32_t x, std::uint32_t y) { return (x + y) % 2 == 0; });
            write_pattern(dotted, side, [](std::uint32_t x, std::uint32_t y) { return (x | y) % 2 == 0; });
        });
        measure(format("{0}x{0}, every other pixel differs", side), black, checked, side * side);
        measure(format("{0}x{0}, every fourth pixel a cluster", side), black, dotted, side * side);
    }
}

void time_writing(const Setup& setup) {
    print_line("| Frame | acrender | libpng | Lead | Size against libpng |\n|---|--:|--:|--:|--:|");
    for (const char* kind : kinds) {
        for (const Size& size : {sizes[0], sizes[1]}) {
            const image::Image image = frame(setup, kind, size);
            double bytes[2] = {};
            const auto times =
                race({[&] { bytes[0] = static_cast<double>(image::encode_png(image).size()); },
                      [&] { bytes[1] = static_cast<double>(encode_with_libpng(image).size()); }},
                     5);
            print_line(format("| {} {} |{} {:+.0f}% |", kind, size.name, cells(times),
                              (bytes[0] / bytes[1] - 1) * 100));
        }
    }
}

void run_section(const Setup& setup, std::string_view name) {
    if (name == "pairs") {
        time_pairs(setup);
    } else if (name == "folders") {
        time_folders(setup);
    } else if (name == "limits") {
        measure_limits(setup);
    } else if (name == "writing") {
        in_child([&] { time_writing(setup); });
    } else {
        base::fail_input("'{}' is none of pairs, folders, limits and writing.", name);
    }
    print_line("");
}

}  // namespace

}  // namespace acrender::bench

int main(int argc, char** argv) try {
    using namespace acrender;
    if (argc < 7)
        base::fail_input(
            "Usage: compare_bench ACRENDER ODIFF BLAZEDIFF WORK_DIR GAME.png UI.png [SECTION]...");
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const bench::Setup setup{argv[1], argv[2], argv[3], argv[4], argv[5], argv[6]};
    std::vector<std::string_view> sections(argv + 7, argv + argc);
    if (sections.empty()) sections = {"pairs", "folders", "limits", "writing"};
    for (const std::string_view section : sections) bench::run_section(setup, section);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
