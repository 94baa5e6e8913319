// Convex regions of the screen, through which cells and the outdoors are seen.
#pragma once

#include <span>

#include "core/render/view.hpp"

namespace acrender::render {

// A convex polygon in normalised device coordinates, counter-clockwise. It is empty by default.
class Region {
public:
    static Region whole_screen();

    bool empty() const { return count_ == 0; }
    std::span<const glm::dvec2> points() const { return {points_.data(), count_}; }

    // What this region shows of a convex polygon in the world.
    Region showing(std::span<const vec3> polygon, const View& view) const;

    bool contains(const Region& other) const;
    // The convex hull of both.
    Region joined(const Region& other) const;

    // Both reach a little past the region, so that no crack opens at a doorway's edge. Of more edges
    // than `most`, the shortest are dropped, which also shows too much rather than too little.
    ClipPlanes clip_planes(Size size, std::size_t most = rhi::clip_distance_count) const;
    rhi::Rect scissor(Size size) const;

private:
    static constexpr std::size_t capacity = 24;
    static Region hull_of(std::span<glm::dvec2> points);
    glm::dvec3 edge(std::size_t index) const;

    std::array<glm::dvec2, capacity> points_ = {};
    std::size_t count_ = 0;
};

}  // namespace acrender::render
