#include "core/render/heightfield.hpp"

#include <algorithm>
#include <cstring>

#include "core/render/view.hpp"

namespace acrender::render {

namespace {

using glm::ivec2;
constexpr int block_cells = scene::landblock_cells;
const std::array<ivec2, 4> corners = {ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)};

float distance_to_segment(vec2 point, vec2 start, vec2 end) {
    const vec2 along = end - start;
    const float share =
        glm::clamp(glm::dot(point - start, along) / std::max(glm::dot(along, along), 1.0F), 0.0F, 1.0F);
    return glm::distance(point, start + along * share);
}

}  // namespace

Heightfield::Heightfield(const scene::Terrain& terrain)
    : terrain_(terrain),
      points_(terrain.points.load()),
      last_(ivec2(terrain.blocks_x, terrain.blocks_z) * block_cells) {
    for (std::uint32_t landblock = 0; landblock < terrain.blocks_x * terrain.blocks_z; ++landblock) {
        bounds_.push_back(bounds_between(first_point_of(landblock), block_cells));
    }
}

scene::TerrainPoint Heightfield::at(ivec2 point) const {
    point = glm::clamp(point, ivec2(0), last_);
    scene::TerrainPoint value;
    std::memcpy(&value,
                &(*points_)[(static_cast<std::size_t>(point.y) * (last_.x + 1) + point.x) * sizeof value],
                sizeof value);
    return value;
}

vec3 Heightfield::position_at(ivec2 point) const {
    const vec2 place = terrain_.origin + vec2(point) * scene::terrain_cell_size;
    return {place.x, at(point).height, place.y};
}

vec3 Heightfield::normal_at(ivec2 point) const {
    const auto rise = [&](ivec2 step) { return at(point + step).height - at(point - step).height; };
    return glm::normalize(vec3(-rise({1, 0}), 2 * scene::terrain_cell_size, -rise({0, 1})));
}

ivec2 Heightfield::first_point_of(std::uint32_t landblock) const {
    return ivec2(landblock % terrain_.blocks_x, landblock / terrain_.blocks_x) * block_cells;
}

scene::Box Heightfield::bounds_between(ivec2 first, int cells) const {
    scene::Box box = {position_at(first), position_at(first)};
    for (int z = 0; z <= cells; ++z) {
        for (int x = 0; x <= cells; ++x) {
            const vec3 position = position_at(first + ivec2(x, z));
            enclose(box, {position, position});
        }
    }
    if (terrain_.water) box.max.y = std::max(box.max.y, terrain_.water->level);
    return box;
}

scene::Box Heightfield::bounds_of(std::uint32_t landblock, std::uint32_t cell) const {
    return bounds_between(first_point_of(landblock) + ivec2(cell % block_cells, cell / block_cells), 1);
}

std::optional<Ground> Heightfield::ground_at(vec2 place) const {
    const vec2 grid = (place - terrain_.origin) / scene::terrain_cell_size;
    if (!(grid.x >= 0 && grid.y >= 0 && grid.x <= vec2(last_).x && grid.y <= vec2(last_).y))
        return std::nullopt;
    const ivec2 cell = glm::min(ivec2(grid), last_ - 1);
    const vec2 uv = grid - vec2(cell);

    std::array<scene::TerrainPoint, 4> points;
    for (std::size_t i = 0; i < 4; ++i) points[i] = at(cell + corners[i]);
    const vec2 rise = uv.x > uv.y
                          ? vec2(points[1].height - points[0].height, points[3].height - points[1].height)
                          : vec2(points[3].height - points[2].height, points[2].height - points[0].height);
    Ground ground = {.height = points[0].height + glm::dot(rise, uv),
                     .normal = glm::normalize(vec3(-rise.x, scene::terrain_cell_size, -rise.y)),
                     .layer = at(cell + ivec2(uv + 0.5F)).layer};
    ground.under_water = terrain_.water && ground.height < terrain_.water->level;

    // Every pair of flagged corners counts here, which covers at least what the shader paints.
    const float margin = terrain_.road_width * 0.7F / scene::terrain_cell_size;
    for (std::size_t i = 0; i < 4; ++i) {
        for (std::size_t j = i; j < 4; ++j) {
            ground.on_road |= points[i].road != 0 && points[j].road != 0 &&
                              distance_to_segment(uv, corners[i], corners[j]) < margin;
        }
    }
    return ground;
}

struct Heightfield::Builder {
    using Quad = std::array<TerrainVertex, 4>;

    const Heightfield& field;
    std::uint32_t landblock;
    int step;  // points to a cell
    bool roads;
    const scene::Water* water;
    std::vector<TerrainVertex> vertices = {};
    std::vector<std::uint16_t> indices = {};

    void add(const Quad& quad) {
        for (const int corner : {0, 3, 1, 0, 2, 3}) indices.push_back(vertices.size() + corner);
        vertices.insert(vertices.end(), quad.begin(), quad.end());
    }

    Quad ground_of(ivec2 cell) const {
        Quad quad;
        std::array<std::uint8_t, 4> layers = {};
        std::uint32_t layer_count = 0;
        std::uint32_t word = static_cast<std::uint32_t>(cell.y * block_cells + cell.x) << 16;
        for (std::uint32_t i = 0; i < 4; ++i) {
            const ivec2 place = field.first_point_of(landblock) + cell + corners[i] * step;
            const scene::TerrainPoint point = field.at(place);
            const std::uint32_t slot =
                std::find(layers.begin(), layers.begin() + layer_count, point.layer) - layers.begin();
            if (slot == layer_count) layers[layer_count++] = point.layer;
            word |= slot << (2 * i) | (roads && point.road != 0 ? 0x100U << i : 0);
            const glm::ivec3 normal = glm::round(field.normal_at(place) * 32767.0F);
            quad[i] = {.position = field.position_at(place),
                       .normal = {static_cast<std::int16_t>(normal.x), static_cast<std::int16_t>(normal.y),
                                  static_cast<std::int16_t>(normal.z), 0},
                       .cell_uv = corners[i],
                       .water_depth = water ? water->level - point.height : -1,
                       .landblock = landblock};
        }
        for (TerrainVertex& vertex : quad) {
            std::memcpy(&vertex.layers, layers.data(), layers.size());
            vertex.cell = word | layer_count << 12;
        }
        return quad;
    }

    // Where a far landblock's edge runs above its finer neighbour's, a wall hides the crack.
    void add_skirt(const TerrainVertex& left, const TerrainVertex& right) {
        Quad wall = {left, right, left, right};
        wall[2].position.y = wall[3].position.y = field.bounds_of(landblock).min.y;
        if (left.water_depth < 0 || right.water_depth < 0) add(wall);
    }

    void add_cell(ivec2 cell) {
        Quad quad = ground_of(cell);
        const auto wet =
            std::count_if(quad.begin(), quad.end(), [](const auto& v) { return v.water_depth > 0; });
        if (wet < 4) add(quad);
        if (step > 1) {
            if (cell.y == 0) add_skirt(quad[1], quad[0]);
            if (cell.x == 0) add_skirt(quad[0], quad[2]);
            if (cell.y + step == block_cells) add_skirt(quad[2], quad[3]);
            if (cell.x + step == block_cells) add_skirt(quad[3], quad[1]);
        }
        if (wet == 0) return;
        for (TerrainVertex& vertex : quad) {
            vertex.position.y = water->level;
            vertex.cell |= 0x8000;
        }
        add(quad);
    }
};

MeshData Heightfield::mesh_of(std::uint32_t landblock, bool far, const Features& features) const {
    Builder builder = {.field = *this,
                       .landblock = landblock,
                       .step = far ? 2 : 1,
                       .roads = !far && terrain_.road && features.has(Feature::roads),
                       .water = terrain_.water && features.has(Feature::water) ? &*terrain_.water : nullptr};
    for (int z = 0; z < block_cells; z += builder.step) {
        for (int x = 0; x < block_cells; x += builder.step) builder.add_cell({x, z});
    }
    auto bytes = std::make_shared<base::Bytes>();
    for (const base::ByteView part : {base::bytes_of(builder.vertices), base::bytes_of(builder.indices)}) {
        bytes->insert(bytes->end(), part.begin(), part.end());
    }
    return {bytes, static_cast<std::uint32_t>(builder.vertices.size()),
            static_cast<std::uint32_t>(builder.indices.size())};
}

}  // namespace acrender::render
