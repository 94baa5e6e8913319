#include "core/import/json_geometry.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <numbers>
#include <numeric>

#include "core/base/text.hpp"
#include "core/image/srgb.hpp"
#include "core/import/mesh_builder.hpp"

namespace acrender::importer {

namespace {

using glm::dmat3;
using scene::max_magnitude;
using scene::vec2;
using scene::vec3;
using scene::vec4;
using scene::Vertex;

constexpr std::array<std::string_view, 3> shape_names = {"box", "plane", "sphere"};
constexpr double least_size = 1e-9;

// One number stands for all.
vec4 read_factors(JsonCursor json, std::size_t count, double low = -max_magnitude) {
    return json.is_number() ? vec4(static_cast<float>(json.number(low, max_magnitude)))
                            : read_vector(json, count, low);
}

// Exact at right angles, so that walls meet.
glm::dvec2 cosine_and_sine(double degrees) {
    const double radians = std::fmod(degrees, 360) * std::numbers::pi / 180;
    const glm::dvec2 both(std::cos(radians), std::sin(radians));
    return std::fmod(degrees, 90) == 0 ? glm::round(both) : both;
}

dmat3 turn_about(int axis, double degrees) {
    const glm::dvec2 turn = cosine_and_sine(degrees);
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    dmat3 matrix(1);
    matrix[u][u] = matrix[v][v] = turn.x;
    matrix[u][v] = turn.y;
    matrix[v][u] = -turn.y;
    return matrix;
}

dmat3 read_rotation(JsonCursor json) {
    if (json.is_number()) return turn_about(1, json.number(-max_magnitude, max_magnitude));
    const std::size_t count = json.is_array() ? json.items().size() : 0;
    if (count != 3 && count != 4) json.expected("an angle, three angles or a quaternion");
    const glm::dvec4 numbers = read_vector(json, count);
    if (count == 3) return turn_about(1, numbers.y) * turn_about(0, numbers.x) * turn_about(2, numbers.z);
    // Any other length is most likely an axis and an angle.
    if (std::abs(glm::length(numbers) - 1) > 0.02) json.expected("a quaternion [x, y, z, w] of length 1");
    return glm::mat3_cast(glm::normalize(glm::dquat(numbers.w, numbers.x, numbers.y, numbers.z)));
}

scene::Transform read_matrix(JsonCursor json) {
    const std::vector<JsonCursor> items = json.items();
    if (items.size() != 12 && items.size() != 16) json.expected("12 or 16 numbers");
    const std::size_t rows = items.size() / 4;
    scene::Transform matrix;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const auto value = static_cast<float>(items[i].number(-max_magnitude, max_magnitude));
        if (i % rows < 3) {
            matrix[static_cast<int>(i / rows)][static_cast<int>(i % rows)] = value;
        } else if (value != (i == 15 ? 1.0F : 0.0F)) {
            json.fail("its last row must be 0, 0, 0, 1. List the numbers column by column, as glTF does.");
        }
    }
    return matrix;
}

// Makes a shape from patches of quads.
class ShapeBuilder {
public:
    explicit ShapeBuilder(const Shape& shape)
        : half_(vec3(shape.size[0], shape.size[1], shape.size[2]) / 2.0F),
          uv_scale_(shape.uv_scale[0], shape.uv_scale[1]) {}

    // Seen from outside, `up` is the top of the texture.
    void add_face(vec3 normal, vec3 up) {
        const vec3 right = glm::cross(up, normal);
        add_patch(1, 1, [&](vec2 uv) {
            return std::pair(normal + right * (2 * uv.x - 1) + up * (1 - 2 * uv.y), normal);
        });
    }

    void add_sphere() {
        add_patch(32, 16, [](vec2 uv) {
            const glm::dvec2 around = cosine_and_sine(360.0 * uv.x - 180);
            const glm::dvec2 down = cosine_and_sine(180.0 * uv.y);
            const vec3 normal(around.y * down.y, down.x, around.x * down.y);
            return std::pair(normal, normal);
        });
    }

    scene::Mesh finish(std::string_view name) const {
        return build_meshes({.name = name, .vertices = vertices_, .indices = indices_}).front();
    }

private:
    // `place` gives the position on a shape of size 2, and the normal.
    void add_patch(std::uint32_t columns, std::uint32_t rows,
                   const std::function<std::pair<vec3, vec3>(vec2)>& place) {
        for (std::uint32_t row = 0; row <= rows; ++row) {
            for (std::uint32_t column = 0; column <= columns; ++column) {
                const vec2 uv = vec2(column, row) / vec2(columns, rows);
                const std::pair<vec3, vec3> point = place(uv);
                const auto here = static_cast<std::uint32_t>(vertices_.size());
                vertices_.push_back({.position = point.first * half_,
                                     .normal = pack_normal(point.second),
                                     .uv = uv * uv_scale_,
                                     .emissive_uv = uv * uv_scale_});
                const std::uint32_t above = here - columns - 1;
                if (row > 0 && column > 0)
                    indices_.insert(indices_.end(), {above - 1, here - 1, here, above - 1, here, above});
            }
        }
    }

    vec3 half_;
    vec2 uv_scale_;
    std::vector<Vertex> vertices_;
    std::vector<std::uint32_t> indices_;
};

}  // namespace

vec4 read_vector(JsonCursor json, std::size_t count, double low, double high) {
    vec4 numbers(0);
    int i = 0;
    for (const JsonCursor& item : json.items(count, count))
        numbers[i++] = static_cast<float>(item.number(low, high));
    return numbers;
}

scene::Rgba read_color(JsonCursor json, bool takes_alpha) {
    const char* const wanted = takes_alpha ? R"(a colour: "#rrggbb", "#rrggbbaa", or 3 or 4 linear numbers)"
                                           : R"(a colour without alpha: "#rrggbb", or 3 linear numbers)";
    const std::size_t most = takes_alpha ? 4 : 3;
    scene::Rgba color(1);
    if (json.is_array()) {
        const std::vector<JsonCursor> items = json.items();
        if (items.size() < 3 || items.size() > most) json.expected(wanted);
        for (std::size_t i = 0; i < items.size(); ++i)
            color[static_cast<int>(i)] = static_cast<float>(items[i].number(0, i < 3 ? 1e9 : 1));
        return color;
    }
    const std::string text = json.is_text() ? json.text() : "";
    if (!text.starts_with('#') || (text.size() != 7 && text.size() != 1 + 2 * most)) json.expected(wanted);
    for (std::size_t i = 0; 1 + 2 * i < text.size(); ++i) {
        const char* const digits = &text[1 + 2 * i];
        std::uint8_t byte = 0;
        if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) json.expected(wanted);
        const float encoded = static_cast<float>(byte) / 255;
        color[static_cast<int>(i)] = i < 3 ? image::srgb_to_linear(encoded) : encoded;
    }
    return color;
}

scene::Transform read_transform(JsonCursor owner) {
    const auto position = owner.find("position");
    const auto rotation = owner.find("rotation");
    const auto scale = owner.find("scale");
    if (const auto matrix = owner.find("matrix")) {
        if (position || rotation || scale)
            matrix->fail(R"(cannot go with "position", "rotation" or "scale". Keep one form.)");
        return read_matrix(*matrix);
    }
    const dmat3 axes = rotation ? read_rotation(*rotation) : dmat3(1);
    const glm::dvec3 factors = scale ? read_factors(*scale, 3) : vec4(1);
    return {vec3(axes[0] * factors.x), vec3(axes[1] * factors.y), vec3(axes[2] * factors.z),
            position ? vec3(read_vector(*position, 3)) : vec3(0)};
}

void average_normals(std::vector<Vertex>& vertices, const std::vector<std::uint32_t>& indices) {
    const auto is_outside = [&](std::uint32_t index) { return index >= vertices.size(); };
    if (std::any_of(indices.begin(), indices.end(), is_outside)) return;
    std::vector<glm::dvec3> sums(vertices.size(), glm::dvec3(0));
    const auto at = [&](std::size_t i) { return glm::dvec3(vertices[indices[i]].position); };
    for (std::size_t i = 0; i + 3 <= indices.size(); i += 3) {
        const glm::dvec3 normal = glm::cross(at(i + 1) - at(i), at(i + 2) - at(i));
        for (std::size_t corner = i; corner < i + 3; ++corner) sums[indices[corner]] += normal;
    }
    for (std::size_t i = 0; i < vertices.size(); ++i) vertices[i].normal = pack_normal(sums[i]);
}

scene::Mesh read_mesh_lists(JsonCursor json, scene::Topology topology) {
    std::vector<Vertex> vertices(json.at("positions").items(1, 65535).size());
    const auto each = [&](std::string_view key, const std::function<void(Vertex&, JsonCursor)>& read) {
        const std::optional<JsonCursor> list = json.find(key);
        if (!list) return;
        std::size_t i = 0;
        for (const JsonCursor& item : list->items(vertices.size(), vertices.size()))
            read(vertices[i++], item);
    };
    each("positions", [](Vertex& vertex, JsonCursor item) { vertex.position = read_vector(item, 3); });
    each("normals",
         [](Vertex& vertex, JsonCursor item) { vertex.normal = pack_normal(read_vector(item, 3)); });
    each("uvs",
         [](Vertex& vertex, JsonCursor item) { vertex.emissive_uv = vertex.uv = read_vector(item, 2); });
    each("emissiveUvs", [](Vertex& vertex, JsonCursor item) { vertex.emissive_uv = read_vector(item, 2); });
    each("colors",
         [](Vertex& vertex, JsonCursor item) { vertex.color = pack_color(read_color(item, true)); });

    std::vector<std::uint32_t> indices;
    if (const auto list = json.find("indices")) {
        const auto last = static_cast<std::int64_t>(vertices.size()) - 1;
        for (const JsonCursor& item : list->items(1))
            indices.push_back(static_cast<std::uint32_t>(item.integer(0, last)));
    } else {
        indices.resize(vertices.size());
        std::iota(indices.begin(), indices.end(), 0);
    }
    if (!json.find("normals") && topology == scene::Topology::triangles) average_normals(vertices, indices);
    const std::vector<scene::Mesh> meshes =
        build_meshes({.name = json.where(), .topology = topology, .vertices = vertices, .indices = indices});
    if (meshes.size() > 1) json.fail("has too many vertices for one mesh. Split it, or use a glTF model.");
    return meshes.front();
}

Shape read_shape(JsonCursor json) {
    Shape shape{.kind = static_cast<Shape::Kind>(json.at("shape").choice(shape_names))};
    const bool round = shape.kind == Shape::Kind::sphere;
    if (const auto other = json.find(round ? "size" : "radius"))
        other->fail(round ? R"(a sphere takes "radius".)" : R"(a box or a plane takes "size".)");
    if (const auto radius = json.find("radius"))
        shape.size.fill(2 * static_cast<float>(radius->number(least_size, max_magnitude)));
    const std::optional<JsonCursor> size = json.find("size");
    if (shape.kind == Shape::Kind::plane) {
        const vec2 sides = size ? read_factors(*size, 2, least_size) : vec4(1);
        shape.size = {sides.x, 0, sides.y};
    } else if (size) {
        const vec3 sides = read_factors(*size, 3, least_size);
        shape.size = {sides.x, sides.y, sides.z};
    }
    if (const auto scale = json.find("uvScale")) {
        const vec2 repeats = read_factors(*scale, 2);
        shape.uv_scale = {repeats.x, repeats.y};
    }
    return shape;
}

scene::Mesh make_mesh(const Shape& shape) {
    ShapeBuilder builder(shape);
    if (shape.kind == Shape::Kind::sphere) {
        builder.add_sphere();
    } else {
        builder.add_face({0, 1, 0}, {0, 0, -1});
    }
    if (shape.kind == Shape::Kind::box) {
        builder.add_face({0, -1, 0}, {0, 0, 1});
        for (const vec3& normal : {vec3(1, 0, 0), vec3(-1, 0, 0), vec3(0, 0, 1), vec3(0, 0, -1)})
            builder.add_face(normal, {0, 1, 0});
    }
    return builder.finish(shape_names[static_cast<std::size_t>(shape.kind)]);
}

}  // namespace acrender::importer
