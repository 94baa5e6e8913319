// Input beyond a limit is refused before memory is spent on it.
#include "tests/faults/workspace.hpp"
#include "tests/png/png_maker.hpp"

using namespace acrender;

namespace {

std::string repeated(std::string_view text, std::size_t count) {
    std::string all;
    for (std::size_t i = 0; i < count; ++i) all += text;
    return all;
}

base::Bytes black_png(std::uint32_t side) {
    return test::join_chunks(
        test::png_chunks(test::header_chunk(side, side, 1, 0),
                         test::data_chunks(base::Bytes(std::size_t{side} * (side / 8 + 1)))));
}

struct Limits : test::Workspace {
    void check_refused(const std::string& arguments, const std::string& cause) const {
        const test::ProcessResult result = shell("ulimit -d 1048576; \"$ACRENDER\" " + arguments);
        CHECK(result.exit_code == 2);
        CHECK_THAT(result.err, Catch::Contains(cause));
    }

    void check_source(const std::string& name, const std::string& text, const std::string& cause) const {
        base::write_file(*this / name, text);
        check_refused("bake -o scene.bin " + name, cause);
    }

    void check_assets(const std::string& assets, const std::string& cause) const {
        check_source("s.json", "{" + assets + R"(, "checkpoints": [{"name": "a"}]})", cause);
    }
};

}  // namespace

TEST_CASE_METHOD(Limits, "each limit refuses with exit 2 under a cap of 1 GiB", "[full-size]") {
    check_source("s.json", std::string(65 << 20, ' '), "larger than 64 MiB");
    check_source("s.json", std::string(1 << 20, '['), "nests more than 64");
    check_source("s.json", "[" + repeated("{},", 5 << 20), "more than 4194304 values");
    check_source("s.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": 4000000000}]})",
                 "50000000 vertices");
    check_assets(R"("terrains": {"t": {"blocks": [9999, 9999]}})", "from 1 to 256");

    base::write_file(*this / "vast.ttf", "");
    resize_file(*this / "vast.ttf", std::uint64_t{3} << 30);
    check_assets(R"("fonts": {"f": {"file": "vast.ttf", "size": 12}})", "larger than 512 MiB");

    base::write_file(*this / "0.png", black_png(16384));
    check_assets(R"("textures": {"t": "0.png"})", "16384x16384");
    std::string rules = R"({"reason": "a", "mask": "./0.png"})";
    for (int i = 1; i <= 16; ++i) {
        create_hard_link(*this / "0.png", *this / base::format("{}.png", i));
        rules += base::format(R"(, {{"reason": "a", "mask": "{}.png"}})", i);
    }
    base::write_file(*this / "rules.json", R"({"rules": [)" + rules + "]}");
    write_scene("s.json", 1);
    check_refused("gate s.json --rules rules.json --out out", "$.rules[16].mask: takes the masks over");
}
