#include <sys/stat.h>
#include <unistd.h>

#include "core/base/random.hpp"
#include "gates/gate/baseline.hpp"
#include "gates/gate/object_map.hpp"
#include "gates/report/output_folder.hpp"
#include "tests/gate/support.hpp"

using namespace acrender;
using Action = gates::Approval::Action;
using Catch::Contains;
using test::Bench;
using test::contents_of;

TEST_CASE("approve changes only what it is asked to, and keeps files that are not its own") {
    Bench bench({"yard", "dock"});
    const base::Path& expected = bench.settings.expected;
    base::write_file(expected / GENERATE("README.md", "masks/sky.png"), "mine");
    bench.make_baseline();
    auto before = contents_of(expected);
    CHECK(before.size() == 6);
    CHECK_THAT(before["baseline.json"], Contains("\"driver\"") && Contains(R"("sampling": "portable")"));

    for (toy::Shot& shot : bench.toy.shots) shot.quads.erase(shot.quads.begin());
    bench.gate();
    CHECK((contents_of(expected) == before));
    const gates::Approval approval = bench.approve({"y*"});
    REQUIRE(approval.changes.size() == 1);
    CHECK_THAT(approval.changes[0].detail, Contains("100 pixels differ"));
    for (const auto& [name, text] : contents_of(expected)) {
        CHECK((text != before.at(name)) ==
              (name.find("yard") != std::string::npos || name == "baseline.json"));
    }
    before = contents_of(expected);
    bench.gate();
    CHECK(bench.approve({"yard"}).changes.at(0).action == Action::unchanged);
    CHECK((contents_of(expected) == before));
}

TEST_CASE("a checkpoint that has left the scene fails until that is approved") {
    Bench bench({"yard", "Dock"});
    bench.make_baseline();
    bench.toy.shots[1].info.name = "dock";
    CHECK(test::check_of(bench.gate(), "baseline", "Dock").status == gates::Status::obsolete);
    CHECK(bench.approve().changes.at(0).action == Action::removed);
    CHECK_FALSE(exists(bench.settings.expected / "Dock.png"));
    CHECK(bench.gate().passed());
}

TEST_CASE("scenes that share a baseline miss their own checkpoints, and lose none of each other's") {
    Bench bench({"other"});
    const base::Path& expected = bench.settings.expected;
    bench.settings.backends = {"gl"};
    bench.make_baseline();
    bench.toy.shots = {toy::yard("a"), toy::yard("b")};
    SECTION("two with one name") {
        bench.gate();
        const auto before = contents_of(expected);
        CHECK_THAT(test::error_of([&] { bench.approve(); }).what(), Contains("shares no checkpoint"));
        CHECK((contents_of(expected) == before));
        bench.approve({}, true);
        CHECK_FALSE(exists(expected / "other.png"));
        CHECK(bench.gate().passed());
    }
    SECTION("one that is renamed, or takes a checkpoint from another") {
        bench.gate("source");
        bench.approve();
        CHECK(bench.gate("baked").passed());
        bench.toy.shots.pop_back();
        CHECK(test::check_of(bench.gate("baked"), "baseline", "b").status == gates::Status::obsolete);
        CHECK_THAT(bench.approve().warnings.at(0), Contains("b: is kept"));
        CHECK(exists(expected / "b.png"));
        bench.approve({}, true);
        CHECK_FALSE(exists(expected / "b.png"));
        CHECK(exists(expected / "other.png"));
        CHECK(bench.gate("baked").passed());
    }
}

TEST_CASE("an image with no checkpoint fails a folder of plain PNGs, until an index says whose they are") {
    Bench bench({"yard", "dock"});
    bench.settings.backends = {"gl"};
    bench.gate();
    copy(bench.dir / "run/gl", bench.settings.expected);
    bench.toy.shots.pop_back();
    CHECK(test::check_of(bench.gate(), "baseline", "dock").status == gates::Status::obsolete);
    bench.settings.draw.selection.globs = {"y*"};
    CHECK(bench.gate().passed());
    bench.settings.draw.selection.globs = {};
    bench.make_baseline();
    CHECK(bench.gate().passed());
    CHECK(exists(bench.settings.expected / "dock.png"));
}

TEST_CASE("approve keeps who may use a baseline") {
    Bench bench;
    bench.make_baseline();
    const auto access_of = [](const base::Path& folder) {
        struct stat status {};
        REQUIRE(stat(folder.c_str(), &status) == 0);
        return std::array{status.st_uid, status.st_gid, status.st_mode};
    };
    const base::Path folder = bench.settings.expected / GENERATE(".", "objects");
    if (geteuid() == 0) REQUIRE(chown(folder.c_str(), 1234, 1234) == 0);
    REQUIRE(chmod(folder.c_str(), 02770) == 0);
    const auto before = access_of(folder);
    bench.approve();
    CHECK(access_of(folder) == before);
}

TEST_CASE("approve refuses a damaged or planted run and changes nothing") {
    Bench bench;
    bench.make_baseline();
    const auto before = contents_of(bench.settings.expected);
    bench.quads()[0].area.x += 30;
    bench.gate();
    const base::Path report = bench.dir / "run/report.json";
    SECTION("a changed image") { base::write_file(bench.dir / "run/vk/yard.png", before.at("yard.png")); }
    SECTION("a missing object map") { remove(bench.dir / "run/objects/yard.ids"); }
    SECTION("a report that is cut short") { resize_file(report, file_size(report) / 2); }
    SECTION("a newer report") { base::write_file(report, R"({"schemaVersion": 99})"); }
    SECTION("a planted fault") {
        bench.settings.planted = gates::Fault{gates::FaultKind::wrong_blend};
        bench.gate();
    }
    CHECK(test::error_of([&] { bench.approve(); }).code() == base::ExitCode::bad_input);
    CHECK((contents_of(bench.settings.expected) == before));
}

TEST_CASE("a kill at any moment of approve leaves the old baseline or the new one") {
    // A folder of the user's rules out swapping the whole directory, so this takes each of the two ways.
    const bool swappable = GENERATE(true, false);
    const test::ScratchDir dir;
    const base::Path expected = dir / "expected";
    base::write_file(expected / (swappable ? "README.md" : "masks/README.md"), "mine");
    const auto succeed = [](const test::ProcessResult& result) {
        INFO(result.out << result.err);
        REQUIRE(result.exit_code == 0);
    };
    succeed(test::run_toy(dir, {"gate", "--out", "0"}, {"TOY_SHOTS=30"}));
    succeed(test::run_toy(dir, {"gate", "--out", "1"}, {"TOY_SHOTS=30", "TOY_CHANGE=1"}));
    std::vector<std::map<std::string, std::string>> states;
    double seconds = 0;
    for (const char* run : {"0", "1"}) {
        const auto start = std::chrono::steady_clock::now();
        succeed(test::run_toy(dir, {"approve", run, "--expected", "expected"}));
        seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        states.push_back(contents_of(expected));
    }
    base::Random random(1);
    int current = 1;
    for (int trial = 0; trial < 60; ++trial) {
        const std::string delay = base::format("{:.4f}", seconds * random.between(0.2F, 1.3F));
        test::run_program(dir.path(),
                          {"timeout", "--foreground", "-s", "KILL", delay, test::build_dir() / "bin/toy",
                           "approve", std::to_string(1 - current), "--expected", "expected"});
        auto found = contents_of(expected);
        if (!swappable) {
            std::erase_if(found, [](const auto& file) {
                return file.first.find(".approving") != std::string::npos || file.first.ends_with(".part");
            });
            const gates::Baseline baseline(expected);
            for (const auto& [name, entry] : baseline.entries()) {
                found[entry.file] = test::read_text(baseline.locate(entry.file, entry.file_hash));
                found[entry.object_map] =
                    test::read_text(baseline.locate(entry.object_map, entry.object_map_hash));
            }
        }
        current = found == states[1] ? 1 : 0;
        REQUIRE((found == states.at(current)));
    }
}

TEST_CASE("object maps survive their file, and damage to it is refused or harmless") {
    base::Random random(7);
    gates::ObjectMap map = {.size = {37, 23}, .objects = {{"(background)"}, {"a", "b", "c"}, {"ü", "", "d"}}};
    for (int layer = 0; layer < 2; ++layer) {
        std::uint32_t value = 0;
        for (std::uint32_t& pixel : map.layers.emplace_back(37 * 23))
            pixel = value = random.below(9) == 0 ? random.below(3) : value;
    }
    const base::Bytes bytes = gates::encode(map);
    const gates::ObjectMap copy = gates::decode_object_map(bytes, map.size, "map");
    CHECK(copy.layers == map.layers);
    CHECK(copy.objects.at(2).object == "ü");
    CHECK_THROWS_AS(gates::decode_object_map(bytes, {23, 37}, "map"), base::Error);
    for (int trial = 0; trial < 2000; ++trial) {
        base::Bytes damaged = bytes;
        damaged[random.below(damaged.size())] ^= 1U << random.below(8);
        try {
            const gates::ObjectMap read = gates::decode_object_map(damaged, map.size, "map");
            for (const auto& layer : read.layers)
                REQUIRE(*std::max_element(layer.begin(), layer.end()) < read.objects.size());
        } catch (const base::Error& error) {
            REQUIRE(error.code() == base::ExitCode::bad_input);
        }
    }
}
