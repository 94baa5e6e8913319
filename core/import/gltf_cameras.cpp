#include "core/import/gltf_cameras.hpp"

#include <algorithm>
#include <cstring>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "core/base/error.hpp"
#include "core/scene/rules.hpp"

namespace acrender::importer::gltf {
namespace {

using Instances = std::span<const scene::Instance>;

constexpr std::size_t max_cameras = 10'000;

template <class Visit>
void for_each_corner(const scene::Scene& assets, Instances instances, const Visit& visit) {
    for (const scene::Instance& instance : instances) {
        const glm::dmat4x3 to_world = instance.transform;
        for (const scene::Part& part : assets.models[instance.model.index].parts) {
            const scene::Box& box = assets.meshes[part.mesh.index].bounds;
            for (int i = 0; i < 8; ++i) {
                visit(to_world * glm::dvec4((i & 1 ? box.max : box.min).x, (i & 2 ? box.max : box.min).y,
                                            (i & 4 ? box.max : box.min).z, 1));
            }
        }
    }
}

// Spends `budget`, a triangle at a time.
bool has_triangle_facing(const scene::Mesh& mesh, const glm::dvec3& direction, std::int64_t& budget) {
    const auto data = mesh.data.load();
    const auto position = [&](std::size_t corner) {
        std::uint16_t index = 0;
        std::memcpy(&index, &(*data)[mesh.vertex_count * sizeof(scene::Vertex) + corner * 2], sizeof index);
        scene::vec3 point;
        std::memcpy(&point[0], &(*data)[index * sizeof(scene::Vertex)], sizeof point);
        return glm::dvec3(point);
    };
    for (std::size_t i = 0; i < mesh.index_count && budget-- > 0; i += 3) {
        if (dot(cross(position(i + 1) - position(i), position(i + 2) - position(i)), direction) > 0)
            return true;
    }
    return false;
}

// Whether back-face culling leaves anything to see from that side. Nearly always the first triangles tell.
bool is_seen_from(const glm::dvec3& side, const scene::Scene& assets, Instances instances) {
    std::int64_t budget = 1'000'000;
    for (const scene::Instance& instance : instances) {
        const glm::dmat3 axes = glm::mat3(instance.transform);
        if (glm::determinant(axes) == 0) return true;
        for (const scene::Part& part : assets.models[instance.model.index].parts) {
            const scene::Mesh& mesh = assets.meshes[part.mesh.index];
            if (mesh.topology != scene::Topology::triangles ||
                (part.material && assets.materials[part.material.index].double_sided) ||
                has_triangle_facing(mesh, glm::inverse(axes) * side, budget)) {
                return true;
            }
        }
    }
    return false;
}

// From the front (+z), a little to the right and above. A flat model that faces the front is seen square on.
scene::Camera frame(const scene::Scene& assets, Instances instances, const Sphere& sphere) {
    constexpr double fov = 30;
    constexpr double margin = 1.08;
    double depth = 0;
    for_each_corner(assets, instances,
                    [&](const glm::dvec3& corner) { depth = std::max(depth, corner.z - sphere.center.z); });
    glm::dvec3 back = depth < sphere.radius / 20 ? glm::dvec3(0, 0, 1) : normalize(glm::dvec3(0.45, 0.4, 1));
    if (!is_seen_from(back, assets, instances)) back = -back;
    const glm::dvec3 right = normalize(cross({0, 1, 0}, back));
    const glm::dvec3 up = cross(back, right);

    const scene::Checkpoint defaults;
    const double rise = std::tan(glm::radians(fov / 2)) / margin;
    const double spread = rise * defaults.width / defaults.height;
    double distance = sphere.radius * 1.5;
    for_each_corner(assets, instances, [&](const glm::dvec3& corner) {
        const glm::dvec3 offset = corner - sphere.center;
        const double room = std::max(std::abs(dot(offset, right)) / spread, std::abs(dot(offset, up)) / rise);
        distance = std::max(distance, dot(offset, back) + room);
    });
    return {.position = sphere.center + back * distance,
            .target = sphere.center,
            .fov = fov,
            .near = static_cast<float>((distance - sphere.radius) / 2),
            .far = static_cast<float>(distance + sphere.radius * 2)};
}

scene::Camera read_camera(const JsonCursor& object, const JsonCursor& node, const glm::dmat4& to_world,
                          const Sphere& sphere) {
    const glm::dvec3 position = to_world[3];
    const glm::dvec3 forward = forward_of(node, to_world);
    const glm::dvec3 right = cross(forward, glm::dvec3(to_world[1]));
    if (!(length(right) > 0)) node.fail("flattens its camera. Give it a scale other than 0.");
    // The target is far enough off that rounding it to floats does not turn the camera.
    const double reach = std::max(length(position), length(sphere.center - position)) + sphere.radius;
    scene::Camera camera = {
        .position = position, .target = position + forward * reach, .up = normalize(cross(right, forward))};

    camera.projection =
        static_cast<scene::Projection>(object.at("type").choice({"perspective", "orthographic"}));
    const JsonCursor lens = object.at(object.at("type").text());
    const bool perspective = camera.projection == scene::Projection::perspective;
    camera.near = lens.at("znear").number(perspective ? 1e-9 : 0, largest_number);
    if (perspective) {
        camera.fov = glm::degrees(lens.at("yfov").number(2e-5, 3.141));
    } else {
        camera.height = 2 * std::abs(lens.at("ymag").number(-largest_number, largest_number));
        if (camera.height == 0) lens.at("ymag").expected("a number other than 0");
    }
    // In place of infinity, a plane beyond the whole model.
    camera.far = finite_distance_of(lens, "zfar").value_or(2 * (camera.near + reach));
    if (camera.far <= camera.near) lens.at("zfar").expected("a number above znear");
    return camera;
}

// Makes file names that stay different on file systems that ignore case.
class Namer {
public:
    std::string operator()(std::string_view wish) {
        std::string stem = shortened(wish, 100);
        for (char& letter : stem) {
            if ((letter & 0xe0) == 0 || std::strchr("/\\:*?\"<>|[]\x7f", letter) != nullptr) letter = '_';
        }
        for (char* end : {&stem.front(), &stem.back()}) {
            if (*end == '.' || *end == ' ') *end = '_';
        }
        std::string name = stem;
        for (int& count = taken_[scene::folded_name(stem)]; count++ > 0;) {
            name = base::format("{}-{}", stem, count);
            if (taken_.try_emplace(scene::folded_name(name), 1).second) break;
        }
        return name;
    }

private:
    std::map<std::string, int> taken_;
};

}  // namespace

Sphere sphere_round(const scene::Scene& assets, Instances instances) {
    glm::dvec3 low(std::numeric_limits<double>::max());
    glm::dvec3 high = -low;
    for_each_corner(assets, instances, [&](const glm::dvec3& corner) {
        low = glm::min(low, corner);
        high = glm::max(high, corner);
    });
    const glm::dvec3 center = (low + high) / 2.0;
    const double radius = length(high - center);
    // A camera must be able to stand apart from the centre, in floats.
    return {center, std::max(radius > 1e-9 ? radius : 1, length(center) * 1e-5)};
}

glm::dvec3 forward_of(const JsonCursor& node, const glm::dmat4& to_world) {
    const glm::dvec3 back = to_world[2];
    if (!(length(back) > 0)) node.fail("has no direction. Give it a scale other than 0.");
    return -normalize(back);
}

std::vector<View> read_views(Document& document, const Nodes& nodes, const scene::Scene& assets,
                             Instances instances) {
    const Sphere sphere = sphere_round(assets, instances);
    if (length(sphere.center) + sphere.radius > largest_number) {
        base::fail_input("{}: reaches more than {} m from the origin. Correct the model.", document.path(),
                         largest_number);
    }
    std::vector<View> views;
    Namer namer;
    for (const std::uint32_t index : nodes.shown) {
        const JsonCursor& node = document.list("nodes")[index];
        const auto reference = node.find("camera");
        if (!reference) continue;
        if (views.size() == max_cameras)
            node.fail(base::format("takes the file past {} cameras.", max_cameras));
        const JsonCursor& object = document.list("cameras").at(*reference);
        views.push_back({namer(name_of(node, name_of(object, base::format("camera-{}", views.size() + 1)))),
                         read_camera(object, node, nodes.to_world[index], sphere)});
    }
    if (views.empty())
        views.push_back({namer(document.path().stem().native()), frame(assets, instances, sphere)});
    return views;
}

}  // namespace acrender::importer::gltf
