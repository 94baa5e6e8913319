#include "tests/scene/sample.hpp"

using namespace acrender;
using Catch::Contains;
using scene::Scene;

namespace {

bool survives_unpacking(const Scene& scene) {
    const test::ScratchDir folder;
    return test::baked(importer::load_scene(importer::unpack(scene, folder.path()))) == test::baked(scene);
}

}  // namespace

TEST_CASE("what unpack writes bakes to the same bytes") {
    CHECK(survives_unpacking(test::sample()));
    CHECK(survives_unpacking(importer::load_scene(test::build_dir() / "fixtures/effects.bin")));
}

TEST_CASE("names that are empty, repeated or like paths survive, and stay inside the folder") {
    Scene scene = test::sample();
    scene.textures[0].name = scene.textures[1].name = "../../é \"x\"";
    scene.textures[2].name = "";
    scene.textures[3].name = "texture 2";
    scene.meshes[0].name = "/etc/..";
    scene.models[0].name = scene.models[1].name;
    CHECK(survives_unpacking(scene));
    const test::ScratchDir folder;
    importer::unpack(scene, folder / "a/b");
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path()))
        CHECK((entry.is_directory() || entry.path().native().starts_with((folder / "a/b/").native())));
}

TEST_CASE("a long checkpoint gets a file of its own") {
    Scene scene = test::sample();
    scene::Shot shot;
    for (int i = 0; i < 1000; ++i)
        shot.contents.instances.push_back({.model = {1}, .alpha = 1.0F / static_cast<float>(i + 1)});
    scene.checkpoints[1].shot = shot;
    CHECK_THAT(test::unpacked_text(scene), Contains("\"checkpoints/1-plan.json\""));
    CHECK(survives_unpacking(scene));
}

TEST_CASE("unpack cuts a scene to one checkpoint, and overwrites nothing") {
    const test::ScratchDir folder;
    base::write_file(folder / "s.bin", test::baked(test::sample()));
    const auto unpack = [&](const char* out, const char* glob) {
        return test::run_acrender(folder.path(), {"unpack", "s.bin", "-o", out, "--checkpoint", glob});
    };
    REQUIRE(unpack("cut", "pl*").exit_code == 0);
    const Scene cut = importer::load_scene(folder / "cut/scene.json");
    CHECK((cut.checkpoints.size() == 1 && cut.checkpoints[0].name == "plan" && cut.textures.empty()));
    CHECK_THAT(unpack("cut", "world").err, Contains("not an empty folder"));
    CHECK(unpack("other", "nowhere").exit_code == 2);
    CHECK(!exists(folder / "other"));
}
