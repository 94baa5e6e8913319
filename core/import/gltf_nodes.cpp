#include "core/import/gltf_nodes.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

#include "core/base/error.hpp"

namespace acrender::importer::gltf {
namespace {

using Children = std::vector<std::vector<std::uint32_t>>;

glm::dmat4 compose(const JsonCursor& node, const glm::dvec3& translation, const glm::dvec4& rotation,
                   const glm::dvec3& scale) {
    if (!(glm::length(rotation) > 1e-6)) node.fail("has a rotation of length 0. Give it a unit quaternion.");
    glm::dmat4 matrix =
        glm::mat4_cast(glm::normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z)));
    for (int axis = 0; axis < 3; ++axis) matrix[axis] *= scale[axis];
    matrix[3] = glm::dvec4(translation, 1);
    return matrix;
}

glm::dmat4 local_transform(const JsonCursor& node) {
    const glm::dmat4 composed =
        compose(node, numbers_of(node, "translation", 3, glm::dvec4(0)),
                numbers_of(node, "rotation", 4, {0, 0, 0, 1}), numbers_of(node, "scale", 3, glm::dvec4(1)));
    const auto numbers = node.find("matrix");
    if (!numbers) return composed;
    const std::vector<JsonCursor> items = numbers->items(16, 16);
    glm::dmat4 matrix(1);
    for (int i = 0; i < 16; ++i) {
        const double value = items[i].number(-largest_number, largest_number);
        if (i % 4 != 3) {
            matrix[i / 4][i % 4] = value;
        } else if (std::abs(value - matrix[i / 4][3]) > 1e-4) {
            numbers->fail("does not have 0, 0, 0, 1 as its last row. List the matrix column by column.");
        }
    }
    // glTF allows only one of the two forms, but nothing is in doubt where they agree.
    for (int i = 0; i < 4 && composed != glm::dmat4(1); ++i) {
        if (glm::distance(composed[i], matrix[i]) > 1e-4 * glm::length(matrix[i]))
            node.fail("has a matrix and a different translation, rotation or scale. Keep one of the two.");
    }
    return matrix;
}

glm::dmat4 checked(const JsonCursor& node, const glm::dmat4& to_world) {
    for (int i = 0; i < 16; ++i) {
        if (std::abs(to_world[i / 4][i % 4]) <= largest_number) continue;
        node.fail(base::format("is moved or scaled by more than {}. Correct the model.", largest_number));
    }
    return to_world;
}

// Depth first, and without recursion, since a tree may be one long chain.
std::vector<std::uint32_t> descend(const std::vector<std::uint32_t>& roots, const Children& children) {
    std::vector<std::uint32_t> order;
    std::vector<std::uint32_t> waiting(roots.rbegin(), roots.rend());
    while (!waiting.empty()) {
        order.push_back(waiting.back());
        waiting.pop_back();
        waiting.insert(waiting.end(), children[order.back()].rbegin(), children[order.back()].rend());
    }
    return order;
}

// Marks the nodes that `owner[key]` lists as taken, and returns them.
std::vector<std::uint32_t> claim(const List& nodes, const JsonCursor& owner, std::string_view key,
                                 std::vector<bool>& taken) {
    std::vector<std::uint32_t> claimed;
    for (const JsonCursor& reference : items_of(owner, key)) {
        claimed.push_back(nodes.index(reference));
        if (taken[claimed.back()]) {
            reference.fail(
                base::format("gives nodes[{}] a second parent. Nodes must form trees.", claimed.back()));
        }
        taken[claimed.back()] = true;
    }
    return claimed;
}

}  // namespace

Nodes read_nodes(Document& document) {
    const List& list = document.list("nodes");
    Children children;
    std::vector<bool> has_parent(list.size());
    for (std::size_t i = 0; i < list.size(); ++i)
        children.push_back(claim(list, list[i], "children", has_parent));
    std::vector<std::uint32_t> roots;
    for (std::uint32_t i = 0; i < list.size(); ++i) {
        if (!has_parent[i]) roots.push_back(i);
    }

    Nodes nodes = {std::vector<glm::dmat4>(list.size(), glm::dmat4(1)), descend(roots, children)};
    if (nodes.shown.size() != list.size()) {
        document.root().at("nodes").fail("has a cycle: a node is its own ancestor. Nodes must form trees.");
    }
    for (const std::uint32_t node : nodes.shown) {
        nodes.to_world[node] = checked(list[node], nodes.to_world[node] * local_transform(list[node]));
        for (const std::uint32_t child : children[node]) nodes.to_world[child] = nodes.to_world[node];
    }

    const List& scenes = document.list("scenes");
    const auto chosen = document.root().find("scene");
    if (chosen || scenes.size() > 0) {
        nodes.shown =
            descend(claim(list, chosen ? scenes.at(*chosen) : scenes[0], "nodes", has_parent), children);
    }
    if (scenes.size() > 1) document.leave_out("scenes other than the default");
    return nodes;
}

std::vector<scene::Transform> placements_of(const JsonCursor& node, const glm::dmat4& to_world,
                                            Accessors& accessors, std::size_t room) {
    const auto instancing = extension(node, "EXT_mesh_gpu_instancing");
    auto attributes = instancing ? instancing->at("attributes").members() : std::vector<JsonCursor>();
    // An application's own attributes may be of types that are not read.
    std::partition(attributes.begin(), attributes.end(),
                   [](const JsonCursor& attribute) { return !attribute.key().starts_with('_'); });
    const std::size_t count = attributes.empty() ? 1 : accessors.at(attributes[0], 1, 16).count();
    if (count > room) node.fail(base::format("takes the file past {} instances. Split it.", max_instances));
    if (!instancing) return {scene::Transform(to_world)};

    const auto column = [&](std::string_view key, int width, glm::vec4 fallback) {
        const Accessor* accessor = accessors.find(instancing->at("attributes"), key, count, width, width);
        return
            [=](std::size_t i) { return glm::dvec4(accessor != nullptr ? accessor->vector(i) : fallback); };
    };
    const auto translation = column("TRANSLATION", 3, glm::vec4(0));
    const auto rotation = column("ROTATION", 4, {0, 0, 0, 1});
    const auto scale = column("SCALE", 3, glm::vec4(1));
    std::vector<scene::Transform> placements;
    placements.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        placements.emplace_back(
            checked(node, to_world * compose(node, translation(i), rotation(i), scale(i))));
    }
    return placements;
}

}  // namespace acrender::importer::gltf
