// Culling, portals and ordering against calculated answers. With a square frame and a field
// of view of 90 degrees, the point (x, y, -d) has the screen coordinates (x / d, y / d).
#include <catch2/catch.hpp>

#include "core/render/alpha_queue.hpp"
#include "core/render/effects/shadows.hpp"
#include "core/render/portals.hpp"

using namespace acrender;
using namespace acrender::render;

namespace {

View view_from(vec3 eye, vec3 target) {
    return {{.position = eye, .target = target, .fov = 90, .near = 0.1F, .far = 100}, {200, 200}};
}

std::vector<vec3> opening(float left, float right, float z) {
    return {{left, -1, z}, {right, -1, z}, {right, 1, z}, {left, 1, z}};
}

// Left, bottom, right, top.
std::vector<double> extent_of(const Region& region) {
    glm::dvec2 low(9), high(-9);
    for (const glm::dvec2& point : region.points()) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    return {low.x, low.y, high.x, high.y};
}

auto about(const std::vector<double>& extent) { return Catch::Approx(extent).margin(1e-5); }

// Four rooms in a row along -z, 4 m deep, with an exit behind the first and a side room off the second.
scene::Rooms corridor() {
    scene::Rooms rooms;
    for (const float back : {0.0F, -4.0F, -8.0F, -12.0F})
        rooms.cells.push_back({.bounds = {{-9, -2, back - 2}, {9, 2, back + 2}}});
    rooms.portals = {{{0}, {1}, opening(-1, 1, -2)},
                     {{2}, {1}, opening(0, 6, -6)},
                     {{2}, {3}, opening(-8, -1, -10)},
                     {{0}, {}, opening(-1, 1, 2)}};
    return rooms;
}

}  // namespace

TEST_CASE("the frustum keeps what touches it and drops the rest") {
    const Frustum frustum(view_from({0, 0, 0}, {0, 0, -1}));
    // (12, 0, -10) is 2 / sqrt(2) from the right plane.
    CHECK(frustum.touches({12, 0, -10}, 1.42F));
    CHECK_FALSE(frustum.touches({12, 0, -10}, 1.41F));
    CHECK_FALSE(frustum.touches({0, 0, 2}, 1));
    CHECK_FALSE(frustum.touches({0, 0, -102}, 1));
    CHECK(frustum.planes_cutting({{-1, -1, -11}, {1, 1, -9}}) == 0);
    CHECK(frustum.planes_cutting({{9, -1, -11}, {11, 1, -9}}) == 0b10);
    CHECK(frustum.planes_cutting({{12, -1, -11}, {13, 1, -9}}) == Frustum::outside);
}

TEST_CASE("each portal narrows the view of the next") {
    const scene::Rooms rooms = corridor();
    CellGraph graph;
    graph.add(rooms);
    CHECK(graph.cell_at({0, 0, -5}) == 1U);
    CHECK_FALSE(graph.cell_at({0, 3, 0}));

    PortalVisibility visibility;
    visibility.look_from(0, graph, view_from({0, 0, 0}, {0, 0, -1}));
    // The last room's door spans -0.8 to -0.1, which the second door hides. The exit is behind the eye.
    REQUIRE(visibility.cells().size() == 3);
    CHECK_THAT(extent_of(visibility.cells()[0].region), about({-1, -1, 1, 1}));
    CHECK_THAT(extent_of(visibility.cells()[1].region), about({-0.5, -0.5, 0.5, 0.5}));
    CHECK_THAT(extent_of(visibility.cells()[2].region), about({0, -1.0 / 6, 0.5, 1.0 / 6}));
    CHECK(visibility.doorways().empty());

    SECTION("looking back finds the exit") {
        visibility.look_from(1, graph, view_from({0, 0, -3}, {0, 0, 1}));
        REQUIRE(visibility.doorways().size() == 1);
        CHECK_THAT(extent_of(visibility.doorways()[0].region), about({-0.2, -0.2, 0.2, 0.2}));
        CHECK(visibility.doorways()[0].region.scissor({200, 200}) == rhi::Rect{78, 78, 44, 44});
    }
    SECTION("an entrance is seen from its outer side only") {
        visibility.look_in(Region::whole_screen(), graph, view_from({0, 0, 6}, {0, 0, 0}));
        REQUIRE(visibility.cells().size() == 3);
        CHECK_THAT(extent_of(visibility.cells()[1].region), about({-0.125, -0.125, 0.125, 0.125}));
        visibility.look_in(Region::whole_screen(), graph, view_from({0, 5, -6}, {0, 0, 2}));
        CHECK(visibility.cells().empty());
    }
    SECTION("in a doorway both rooms fill the screen") {
        visibility.look_from(0, graph, view_from({0, 0, -2}, {1, 0, -2}));
        CHECK_THAT(extent_of(visibility.cells()[1].region), about({-1, -1, 1, 1}));
    }
}

TEST_CASE("a cell seen through two portals gets the hull of both") {
    scene::Rooms rooms = corridor();
    rooms.portals = {{{0}, {1}, opening(-1.5F, -1, -2)}, {{0}, {1}, opening(0.5F, 1, -2)}};
    CellGraph graph;
    graph.add(rooms);
    PortalVisibility visibility;
    visibility.look_from(0, graph, view_from({0, 0, 0}, {0, 0, -1}));
    REQUIRE(visibility.cells().size() == 2);
    CHECK_THAT(extent_of(visibility.cells()[1].region), about({-0.75, -0.5, 0.5, 0.5}));
}

TEST_CASE("a portal that runs behind the eye is cut, not mirrored") {
    const std::vector<vec3> wall = {{1, -1, 5}, {1, -1, -4}, {1, 1, -4}, {1, 1, 5}};
    CHECK_THAT(extent_of(Region::whole_screen().showing(wall, view_from({0, 0, 0}, {0, 0, -1}))),
               about({0.25, -1, 1, 1}));
}

TEST_CASE("clip planes hold a region with more edges than there are planes") {
    std::vector<vec3> round;
    round.reserve(12);
    for (int i = 0; i < 12; ++i) round.emplace_back(std::cos(i * 0.5236), std::sin(i * 0.5236), -2);
    const Region region = Region::whole_screen().showing(round, view_from({0, 0, 0}, {0, 0, -1}));
    REQUIRE(region.points().size() == 12);
    for (const vec4& plane : region.clip_planes({200, 200})) {
        // The edges of a 12-gon of radius 0.5 are 0.5 cos(15) from its centre; 1.5 pixels are 0.015.
        CHECK(plane.w == Approx(0.48296 + 0.015).margin(1e-4));
    }
    CHECK(Region::whole_screen().clip_planes({200, 200}) == no_clipping());
}

TEST_CASE("the alpha queue runs back to front, and ties keep the scene's order") {
    AlphaQueue queue;
    const std::vector<std::pair<float, std::uint32_t>> pushed = {{2, 7}, {-1, 1}, {9, 5}, {2, 3},
                                                                 {2, 7}, {0, 4},  {-3, 2}};
    for (std::uint32_t i = 0; i < pushed.size(); ++i)
        queue.push({.id_and_highlight = pushed[i].second}, i, pushed[i].first);
    queue.sort();
    std::vector<std::uint32_t> order;
    for (const AlphaQueue::Entry& entry : queue.entries()) order.push_back(entry.batch);
    CHECK(order == std::vector<std::uint32_t>{2, 3, 0, 4, 5, 1, 6});
}

TEST_CASE("each shadow cascade holds the corners of its part of the view") {
    const View view = view_from({500, 20, -300}, {510, 15, -290});
    const Cascades cascades =
        fit_cascades({.cascades = 3, .distance = 90}, view, glm::normalize(vec3(1, 2, 0.5F)));
    CHECK(cascades.ends == vec4(10, 30, 90, 90));
    for (int i = 0; i < 3; ++i) {
        for (const vec3 ray :
             {view.forward, view.forward + view.right + view.up, view.forward - view.right - view.up}) {
            const vec4 clip = cascades.projections[i] * vec4(glm::normalize(ray) * cascades.ends[i], 1);
            CHECK(std::max({std::abs(clip.x), std::abs(clip.y), std::abs(2 * clip.z - 1)}) <= 1);
        }
    }
}
