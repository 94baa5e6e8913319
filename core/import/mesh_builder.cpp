#include "core/import/mesh_builder.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <glm/geometric.hpp>

#include "core/base/error.hpp"

namespace acrender::importer {
namespace {

constexpr std::size_t max_vertices = 65535;
constexpr std::uint32_t nowhere = 0xffffffff;

std::size_t corners_of(scene::Topology topology) {
    if (topology == scene::Topology::triangles) return 3;
    return topology == scene::Topology::lines ? 2 : 1;
}

bool is_finite(const scene::Vertex& vertex) {
    const std::array numbers = {vertex.position.x, vertex.position.y,    vertex.position.z,   vertex.uv.x,
                                vertex.uv.y,       vertex.emissive_uv.x, vertex.emissive_uv.y};
    return std::all_of(numbers.begin(), numbers.end(), [](float number) { return std::isfinite(number); });
}

// In double precision, where squaring no finite float overflows or vanishes.
std::array<std::int16_t, 4> pack_direction(const glm::dvec3& direction) {
    const double length = glm::length(direction);
    if (!(length > 0) || !std::isfinite(length)) return scene::Vertex().normal;
    const auto pack = [&](double value) {
        return static_cast<std::int16_t>(std::lrint(value / length * 32767));
    };
    return {pack(direction.x), pack(direction.y), pack(direction.z), 0};
}

// Fills one mesh after another, with vertices in the order of their first use.
class Splitter {
public:
    explicit Splitter(const MeshSource& source) : source_(source), slots_(source.vertices.size(), nowhere) {}

    void add(std::span<const std::uint32_t> corners) {
        if (vertices_.size() + corners.size() > max_vertices) flush();
        const bool flat = source_.flat_normals && corners.size() == 3;
        const auto face_normal = flat ? normal_of(corners) : scene::Vertex().normal;
        for (const std::uint32_t corner : corners) {
            std::uint32_t& slot = slots_[corner];
            if (slot == nowhere || (flat && vertices_[slot].normal != face_normal)) {
                slot = vertices_.size();
                add_vertex(corner);
                if (flat) vertices_.back().normal = face_normal;
            }
            indices_.push_back(slot);
        }
    }

    std::vector<scene::Mesh> finish() {
        if (!indices_.empty()) flush();
        return std::move(meshes_);
    }

private:
    std::array<std::int16_t, 4> normal_of(std::span<const std::uint32_t> corners) const {
        const auto at = [&](int corner) { return glm::dvec3(source_.vertices[corners[corner]].position); };
        return pack_direction(glm::cross(at(1) - at(0), at(2) - at(0)));
    }

    void add_vertex(std::uint32_t index) {
        if (!is_finite(source_.vertices[index])) {
            base::fail_input("{}: vertex {} holds a number that is not finite. Correct the mesh.",
                             source_.name, index);
        }
        vertices_.push_back(source_.vertices[index]);
        origins_.push_back(index);
    }

    void flush() {
        scene::Box bounds = {vertices_[0].position, vertices_[0].position};
        for (const scene::Vertex& vertex : vertices_) {
            bounds = {glm::min(bounds.min, vertex.position), glm::max(bounds.max, vertex.position)};
        }
        base::Bytes data;
        data.reserve(base::bytes_of(vertices_).size() + base::bytes_of(indices_).size());
        for (const base::ByteView bytes : {base::bytes_of(vertices_), base::bytes_of(indices_)}) {
            data.insert(data.end(), bytes.begin(), bytes.end());
        }
        meshes_.push_back({.name = std::string(source_.name),
                           .topology = source_.topology,
                           .bounds = bounds,
                           .vertex_count = static_cast<std::uint32_t>(vertices_.size()),
                           .index_count = static_cast<std::uint32_t>(indices_.size()),
                           .data = std::move(data)});
        for (const std::uint32_t origin : origins_) slots_[origin] = nowhere;
        origins_.clear();
        vertices_.clear();
        indices_.clear();
    }

    const MeshSource& source_;
    std::vector<std::uint32_t> slots_;    // where each source vertex is in the current mesh
    std::vector<std::uint32_t> origins_;  // and the reverse
    std::vector<scene::Vertex> vertices_;
    std::vector<std::uint16_t> indices_;
    std::vector<scene::Mesh> meshes_;
};

}  // namespace

std::vector<scene::Mesh> build_meshes(const MeshSource& source) {
    const std::size_t corners = corners_of(source.topology);
    if (source.indices.size() % corners != 0) {
        base::fail_input("{}: has {} indices, which is not a multiple of {}. Correct the mesh.", source.name,
                         source.indices.size(), corners);
    }
    for (const std::uint32_t index : source.indices) {
        if (index >= source.vertices.size()) {
            base::fail_input("{}: has the index {}, but only {} vertices. Correct the mesh.", source.name,
                             index, source.vertices.size());
        }
    }
    Splitter splitter(source);
    for (std::size_t first = 0; first < source.indices.size(); first += corners) {
        splitter.add(source.indices.subspan(first, corners));
    }
    return splitter.finish();
}

std::array<std::int16_t, 4> pack_normal(scene::vec3 direction) { return pack_direction(direction); }

std::array<std::uint16_t, 4> pack_color(scene::Rgba color) {
    const auto pack = [](float value) {
        return static_cast<std::uint16_t>(value > 0 ? std::lrint(std::min(value, 1.0F) * 65535) : 0);
    };
    return {pack(color.r), pack(color.g), pack(color.b), pack(color.a)};
}

}  // namespace acrender::importer
