#include "core/render/region.hpp"

#include <algorithm>

namespace acrender::render {

namespace {

using glm::dvec2;
using glm::dvec3;

constexpr double margin_pixels = 1.5;
constexpr double tiny = 1e-9;
// A portal has at most 16 corners, and each cut adds at most one.
constexpr std::size_t most_points = 64;

double turn(dvec2 a, dvec2 b, dvec2 c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

// Points are x, y and w of clip space, so that corners behind the eye are cut off like any other.
struct Polygon {
    std::array<dvec3, most_points> points = {};
    std::size_t count = 0;

    void cut(dvec3 plane, double least = 0) {
        const Polygon whole = *this;
        count = 0;
        for (std::size_t i = 0; i < whole.count && count + 2 <= points.size(); ++i) {
            const dvec3 from = whole.points[i], to = whole.points[(i + 1) % whole.count];
            const double a = glm::dot(plane, from) - least, b = glm::dot(plane, to) - least;
            if (a >= 0) points[count++] = from;
            if ((a >= 0) != (b >= 0)) points[count++] = glm::mix(from, to, a / (a - b));
        }
    }
};

}  // namespace

Region Region::whole_screen() {
    Region region;
    region.points_ = {dvec2(-1, -1), dvec2(1, -1), dvec2(1, 1), dvec2(-1, 1)};
    region.count_ = 4;
    return region;
}

// The line of an edge, with its unit normal pointing inwards.
dvec3 Region::edge(std::size_t index) const {
    const dvec2 along = glm::normalize(points_[(index + 1) % count_] - points_[index]);
    const dvec2 inwards = {-along.y, along.x};
    return {inwards, -glm::dot(inwards, points_[index])};
}

// Andrew's monotone chain.
Region Region::hull_of(std::span<dvec2> points) {
    if (points.size() < 3) return {};
    std::sort(points.begin(), points.end(),
              [](dvec2 a, dvec2 b) { return a.x != b.x ? a.x < b.x : a.y < b.y; });
    std::array<dvec2, 2 * most_points> chain = {};
    std::size_t count = 0;
    for (int half = 0; half < 2; ++half) {
        const std::size_t start = count;
        for (const dvec2& point : points) {
            while (count >= start + 2 && turn(chain[count - 2], chain[count - 1], point) <= 0) --count;
            chain[count++] = point;
        }
        --count;
        std::reverse(points.begin(), points.end());
    }
    // Corners that all but coincide would give an edge with no direction.
    const auto coincide = [](dvec2 a, dvec2 b) { return glm::distance(a, b) < 1e-6; };
    count = std::unique(chain.begin(), chain.begin() + count, coincide) - chain.begin();
    if (count > 1 && coincide(chain[0], chain[count - 1])) --count;
    if (count < 3) return {};
    if (count > capacity) return whole_screen();
    Region region;
    std::copy_n(chain.begin(), count, region.points_.begin());
    region.count_ = count;
    return region;
}

Region Region::showing(std::span<const vec3> polygon, const View& view) const {
    if (empty()) return {};
    Polygon seen;
    for (const vec3& point : polygon) {
        const vec4 clip = view.view_projection * vec4(point - view.eye, 1);
        if (!std::isfinite(clip.x + clip.y + clip.w)) return {};
        seen.points[seen.count++] = {clip.x, clip.y, clip.w};
    }
    seen.cut({0, 0, 1}, 1e-6);
    for (std::size_t i = 0; i < count_ && seen.count > 0; ++i) seen.cut(edge(i));

    std::array<dvec2, most_points> flat = {};
    for (std::size_t i = 0; i < seen.count; ++i) flat[i] = dvec2(seen.points[i]) / seen.points[i].z;
    return hull_of({flat.data(), seen.count});
}

bool Region::contains(const Region& other) const {
    for (std::size_t i = 0; i < count_; ++i) {
        const dvec3 line = edge(i);
        for (const dvec2& point : other.points()) {
            if (glm::dot(line, dvec3(point, 1)) < -1e-5) return false;
        }
    }
    return !empty() || other.empty();
}

Region Region::joined(const Region& other) const {
    std::array<dvec2, 2 * capacity> both = {};
    std::copy_n(other.points_.begin(), other.count_, std::copy_n(points_.begin(), count_, both.begin()));
    return hull_of({both.data(), count_ + other.count_});
}

ClipPlanes Region::clip_planes(Size size, std::size_t most) const {
    std::array<std::pair<double, std::size_t>, capacity> longest_first = {};
    std::size_t edges = 0;
    for (std::size_t i = 0; i < count_; ++i) {
        const dvec3 line = edge(i);
        const bool on_border = line.z - std::abs(line.x) - std::abs(line.y) > -tiny;
        if (!on_border) longest_first[edges++] = {-glm::distance(points_[i], points_[(i + 1) % count_]), i};
    }
    std::sort(longest_first.begin(), longest_first.begin() + edges);

    ClipPlanes planes = no_clipping();
    for (std::size_t i = 0; i < std::min(edges, most); ++i) {
        const dvec3 line = edge(longest_first[i].second);
        const double pixel = glm::length(dvec2(line) * 2.0 / dvec2(size.width, size.height));
        planes[i] = vec4(line.x, line.y, 0, line.z + margin_pixels * pixel);
    }
    return planes;
}

rhi::Rect Region::scissor(Size size) const {
    if (empty()) return {};
    const dvec2 frame = {size.width, size.height};
    dvec2 low = frame, high = {0, 0};
    for (const dvec2& point : points()) {
        const dvec2 pixel = (point * dvec2(0.5, -0.5) + 0.5) * frame;
        low = glm::min(low, pixel);
        high = glm::max(high, pixel);
    }
    const glm::ivec2 first = glm::max(glm::floor(low - margin_pixels), 0.0);
    const glm::uvec2 extent = glm::ivec2(glm::min(glm::ceil(high + margin_pixels), frame)) - first;
    return {first.x, first.y, extent.x, extent.y};
}

}  // namespace acrender::render
