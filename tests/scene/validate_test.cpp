#include "core/scene/validate.hpp"

#include <cstring>

#include "tests/scene/sample.hpp"

using namespace acrender;
using namespace acrender::scene;
using Catch::Contains;

namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

// What is wrong with the sample after `edit`.
std::string fault(const std::function<void(Scene&)>& edit) {
    Scene scene = test::sample();
    edit(scene);
    return test::refusal([&] { validate(scene, "s"); });
}

template <class T, class Edit>
void edit_lazy(Lazy<T>& lazy, const Edit& edit) {
    T value = *lazy.load();
    edit(value);
    lazy = std::move(value);
}

std::string shot_fault(const std::function<void(Shot&)>& edit) {
    return fault([&](Scene& scene) { edit_lazy(scene.checkpoints[0].shot, edit); });
}

std::string portal_fault(const std::function<void(Portal&)>& edit) {
    return fault([&](Scene& scene) {
        edit_lazy(scene.interiors[0].rooms, [&](Rooms& rooms) { edit(rooms.portals[0]); });
    });
}

template <class T>
void poke(Blob& blob, std::size_t offset, T value) {
    edit_lazy(blob, [&](base::Bytes& bytes) { std::memcpy(&bytes.at(offset), &value, sizeof(value)); });
}

}  // namespace

TEST_CASE("numbers, choices and references are checked wherever they are") {
    CHECK_THAT(shot_fault([](Shot& shot) {
                   shot.contents.instances.resize(300, {.model = {0}});
                   shot.contents.instances[299].transform[3].z = not_a_number;
               }),
               Contains(R"(s: checkpoints["world"].instances[299].transform: expected numbers)"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.time = std::numeric_limits<float>::infinity(); }),
               Contains(".time"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.background.a = 2; }), Contains(".background[3]"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.effects.shadows->cascades = 5; }),
               Contains(".effects.shadows.cascades"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.light_debug = LightDebug{5}; }), Contains(".lightDebug"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.views[0].contents.instances[0].model = {3}; }),
               Contains(".views[0].instances[0].model: refers to item 3 of a list of 3"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.contents.instances[1].model = {}; }),
               Contains("model: is missing"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.groups = {{}}; }), Contains("groups[0]: is missing"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.contents.instances[0].lights = {{2}}; }),
               Contains("asks for light 2"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.contents.instances[0].lights.emplace(9); }),
               Contains("0 to 8 items"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.ui[1].view = {1}; }), Contains("ui[1] shows a view"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.day_group = 2; }), Contains("the sky has 2"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.anisotropy = 3; }), Contains("1, 2, 4, 8 or 16"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.contents.emitters[0].count = max_particles; }),
               Contains("particles"));
    for (const char* text : {"\xff", "\xc3", "\xed\xa0\x80", "\xc0\x80"})
        CHECK_THAT(shot_fault([&](Shot& shot) { shot.ui[0].text = text; }), Contains("not UTF-8"));
}

TEST_CASE("a degenerate camera, light or decal is refused") {
    CHECK_THAT(shot_fault([](Shot& shot) { shot.camera.target = shot.camera.position; }),
               Contains("must differ"));
    CHECK_THAT(shot_fault([](Shot& shot) {
                   shot.camera = {.position = {0, 9, 0}};
               }),
               Contains("straight down"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.camera.near = 0; }), Contains("above 0"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.camera.far = 0.5F; }), Contains("less than \"far\""));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.contents.lights[1].direction = {}; }),
               Contains("must not be zero"));
    CHECK_THAT(shot_fault([](Shot& shot) { shot.effects.decals[0].transform[1] = {}; }), Contains("flat"));
}

TEST_CASE("a portal is a convex opening on a side of its cell") {
    CHECK_THAT(portal_fault([](Portal& portal) { portal.points[0].z += 0.1F; }),
               Contains("does not lie on a side"));
    CHECK_THAT(portal_fault([](Portal& portal) { std::swap(portal.points[0], portal.points[1]); }),
               Contains("convex"));
    CHECK_THAT(portal_fault([](Portal& portal) { portal.points[2] = {5.5F, 0.5F, -2}; }), Contains("convex"));
    CHECK_THAT(portal_fault([](Portal& portal) {
                   portal.points = {{5, 1, -2}, {6, 1, -2}, {7, 1, -2}};
               }),
               Contains("convex"));
    CHECK_THAT(portal_fault([](Portal& portal) { portal.to = portal.from; }), Contains("itself"));
    CHECK_THAT(portal_fault([](Portal& portal) { portal.to = {2}; }), Contains("does not have"));
}

TEST_CASE("blobs agree with their assets") {
    CHECK_THAT(fault([](Scene& scene) { scene.textures[3].height = 9; }),
               Contains("256 bytes where it needs 288"));
    CHECK_THAT(fault([](Scene& scene) { scene.textures[0].levels = 5; }),
               Contains("cannot have 5 mip levels"));
    CHECK_THAT(fault([](Scene& scene) { poke(scene.meshes[0].data, 88, std::uint16_t{2}); }),
               Contains("the index 2"));
    CHECK_THAT(fault([](Scene& scene) { poke(scene.meshes[0].data, 44 + 28, not_a_number); }),
               Contains("vertex 1 has a number"));
    CHECK_THAT(fault([](Scene& scene) { scene.meshes[0].bounds.max.y = 1; }),
               Contains("outside the mesh's bounds"));
    CHECK_THAT(fault([](Scene& scene) { scene.terrains[0].layers.pop_back(); }), Contains("has layer 1"));
    CHECK_THAT(fault([](Scene& scene) { poke(scene.terrains[0].points, 8, not_a_number); }),
               Contains("row 0, column 1"));
    CHECK_THAT(fault([](Scene& scene) { scene.terrains[0].road = {2}; }), Contains("one size, format"));
    CHECK_THAT(fault([](Scene& scene) { scene.fonts[0].glyphs[1].x = 5; }), Contains("outside the atlas"));
    CHECK_THAT(fault([](Scene& scene) { scene.skies[1].day_groups[1].keys[1].hour = 0; }), Contains("later"));
}

TEST_CASE("a checkpoint's name is safe as a file's, and its own") {
    for (const std::string name :
         {"", "..", "../up", "a/b", "a\\b", ".hidden", "line\nbreak", "\xff", "\xc2\x9b"})
        CHECK_THAT(fault([&](Scene& scene) { scene.checkpoints[1].name = name; }),
                   Contains("cannot be a PNG's"));
    CHECK_THAT(fault([](Scene& scene) { scene.checkpoints[1].name = "WORLD"; }), Contains("two checkpoints"));
    Scene scene = test::sample();
    scene.checkpoints[1].name = "Küste 2.5 夜";
    CHECK_NOTHROW(validate(scene, "s"));
}
