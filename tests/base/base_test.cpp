#include <atomic>
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "core/base/hash.hpp"
#include "core/base/json.hpp"
#include "core/base/parallel.hpp"
#include "tests/support/environment.hpp"

using namespace acrender;

TEST_CASE("a file that is not committed leaves the old one and nothing else") {
    const test::ScratchDir folder;
    base::write_file(folder / "a.txt", "old");
    base::AtomicFile(folder / "a.txt").write(base::bytes_of(std::string("new")));
    CHECK(test::read_text(folder / "a.txt") == "old");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("an unreadable input is bad input and an unwritable output breaks the run") {
    const test::ScratchDir folder;
    base::write_file(folder / "file", "");
    CHECK(test::error_of([&] { base::read_file(folder / "none"); }).code() == base::ExitCode::bad_input);
    CHECK(test::error_of([&] { base::read_file(folder.path()); }).code() == base::ExitCode::bad_input);
    CHECK(test::error_of([&] { base::write_file(folder / "file/x", ""); }).code() ==
          base::ExitCode::run_broke);
}

TEST_CASE("the hash of no bytes is XXH3's published value") {
    CHECK(base::hex(base::hash({})) == "2d06800538d394c2");
}

TEST_CASE("bytes have the same hash in pieces") {
    const std::string text(GENERATE(0, 3, 240, 5000), 'x');
    base::Hasher hasher;
    for (std::size_t at = 0; at < text.size(); at += 7) hasher.add(base::bytes_of(text.substr(at, 7)));
    CHECK(hasher.value() == base::hash(base::bytes_of(text)));
}

TEST_CASE("JSON that is written in pieces is the text of the whole") {
    const base::Json whole =
        base::Json::parse(R"({"a": {"b": [1]}, "none": [], "some": [{"c": "x\ny"}, [2]]})");
    const auto list = [&](const char* key) {
        return base::JsonList{key, [&whole, key](const auto& add) {
                                  for (const base::Json& item : whole[key]) add(item);
                              }};
    };
    const bool indented = GENERATE(false, true);
    std::string text;
    base::stream_json({{"a", whole["a"]}}, {list("none"), list("some")},
                      indented ? base::JsonLayout::indented : base::JsonLayout::compact,
                      [&](std::string_view piece) { text += piece; });
    CHECK(text == whole.dump(indented ? 2 : -1));
}

TEST_CASE("parallel jobs each run once and the first failure is reported") {
    std::atomic<std::size_t> sum = 0;
    base::parallel_for(
        1000, [&](std::size_t i) { sum += i; }, 4);
    CHECK(sum == 999 * 1000 / 2);
    const auto job = [](std::size_t i) {
        if (i >= 7) base::fail_input("job {}", i);
    };
    CHECK_THROWS_WITH(base::parallel_for(100, job, 4), "job 7");
}

TEST_CASE("escape sequences in users' text do not reach the terminal") {
    CHECK(base::without_controls("a\x1b[2J\rb\n") == "a\\x1b[2J\\x0db\n");
}
