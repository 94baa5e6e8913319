// A terrain's points on the CPU: heights to stand things on, and the mesh of each landblock.
#pragma once

#include <optional>

#include "core/render/features.hpp"
#include "core/render/gpu_records.hpp"
#include "core/render/mesh_arena.hpp"

namespace acrender::render {

struct Ground {
    float height = 0;
    vec3 normal = {0, 1, 0};
    std::uint32_t layer = 0;  // of the nearest point
    bool on_road = false;
    bool under_water = false;
};

class Heightfield {
public:
    explicit Heightfield(const scene::Terrain& terrain);

    const scene::Terrain& terrain() const { return terrain_; }

    // On the near tier's triangles; nothing beyond the terrain's edge.
    std::optional<Ground> ground_at(vec2 place) const;

    // Landblocks are numbered row by row.
    std::uint32_t landblock_count() const { return bounds_.size(); }
    const scene::Box& bounds_of(std::uint32_t landblock) const { return bounds_[landblock]; }
    scene::Box bounds_of(std::uint32_t landblock, std::uint32_t cell) const;
    MeshData mesh_of(std::uint32_t landblock, bool far, const Features& features) const;

private:
    struct Builder;

    scene::TerrainPoint at(glm::ivec2 point) const;
    vec3 position_at(glm::ivec2 point) const;
    vec3 normal_at(glm::ivec2 point) const;
    glm::ivec2 first_point_of(std::uint32_t landblock) const;
    scene::Box bounds_between(glm::ivec2 first, int cells) const;

    const scene::Terrain& terrain_;
    std::shared_ptr<const base::Bytes> points_;
    glm::ivec2 last_;
    std::vector<scene::Box> bounds_;
};

}  // namespace acrender::render
