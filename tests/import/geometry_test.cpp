#include <cmath>
#include <glm/geometric.hpp>
#include <numeric>

#include "core/import/mesh_builder.hpp"
#include "tests/import/sample.hpp"

using namespace acrender;
using namespace acrender::test;
using Catch::Contains;
using scene::Topology;
using scene::vec3;
using Normal = std::array<std::int16_t, 4>;
using Color = std::array<std::uint16_t, 4>;
using Indices = std::vector<std::uint32_t>;

namespace {

std::vector<scene::Vertex> corners_of(const Sample& sample) {
    return test::corners_of(sample.import().meshes.at(0));
}

// For vertices whose x is their number.
Indices numbers_of(const std::vector<scene::Mesh>& meshes) {
    Indices numbers;
    for (const scene::Mesh& mesh : meshes) {
        for (const scene::Vertex& corner : test::corners_of(mesh)) numbers.push_back(corner.position.x);
    }
    return numbers;
}

}  // namespace

TEST_CASE("a large mesh is split for 16-bit indices, in drawing order, with each part's bounds") {
    std::vector<scene::Vertex> vertices(70'002);
    for (std::size_t i = 0; i < vertices.size(); ++i) vertices[i].position = {i, 1, -2};
    Indices indices(vertices.size());
    std::iota(indices.begin(), indices.end(), 0);
    indices.insert(indices.end(), {5, 70'000, 65'534});
    const auto meshes = importer::build_meshes({.vertices = vertices, .indices = indices});
    REQUIRE(meshes.size() == 2);
    CHECK(meshes[0].vertex_count == 65'535);
    CHECK((numbers_of(meshes) == indices));
    check_near(meshes[0].bounds.max, {65'534, 1, -2});
    check_near(meshes[1].bounds.min, {5, 1, -2});
}

TEST_CASE("flat normals face the counter-clockwise side, and coplanar triangles share vertices") {
    const std::vector<scene::Vertex> vertices = {
        {{0, 0, 0}}, {{1, 0, 0}}, {{1, 1, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
    const Indices indices = {0, 1, 2, 0, 2, 3, 0, 3, 4};
    const scene::Mesh mesh =
        importer::build_meshes({.vertices = vertices, .indices = indices, .flat_normals = true}).at(0);
    CHECK(mesh.vertex_count == 7);
    const auto corners = test::corners_of(mesh);
    for (int i = 0; i < 9; ++i)
        CHECK(corners[i].normal == (i < 6 ? Normal{0, 0, 32767, 0} : Normal{32767, 0, 0, 0}));
}

TEST_CASE("the mesh builder refuses bad indices and numbers") {
    std::vector<scene::Vertex> vertices(3);
    const auto refusal = [&](const Indices& indices) {
        return refusal_of(
            [&] { importer::build_meshes({.name = "box", .vertices = vertices, .indices = indices}); });
    };
    CHECK_THAT(refusal({0, 1, 3}), Contains("box: has the index 3"));
    CHECK_THAT(refusal({0, 1}), Contains("multiple of 3"));
    vertices[2].uv.y = NAN;
    CHECK_THAT(refusal({0, 1, 2}), Contains("vertex 2"));
    CHECK(importer::build_meshes({.vertices = vertices}).empty());
}

TEST_CASE("every primitive mode becomes a list, with the winding that glTF gives it") {
    const auto [mode, topology, expected] = GENERATE(table<int, Topology, Indices>({
        {0, Topology::points, {0, 1, 2, 3, 4, 5}},
        {1, Topology::lines, {0, 1, 2, 3, 4, 5}},
        {2, Topology::lines, {0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 0}},
        {3, Topology::lines, {0, 1, 1, 2, 2, 3, 3, 4, 4, 5}},
        {4, Topology::triangles, {0, 1, 2, 3, 4, 5}},
        {5, Topology::triangles, {0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4}},
        {6, Topology::triangles, {1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0}},
    }));
    Sample sample;
    sample.add_floats({0, 0, 0, 1, 1, 0, 2, 0, 0, 3, 1, 0, 4, 0, 0, 5, 1, 0}, 3);
    sample.set_primitive(base::format("'attributes':{{'POSITION':1}},'mode':{}", mode));
    const scene::Scene imported = sample.import();
    CHECK(imported.meshes.at(0).topology == topology);
    CHECK(numbers_of(imported.meshes) == expected);
}

TEST_CASE("indices of each size pick their vertices") {
    Sample sample;
    std::vector<float> positions(3 * 70'000);
    for (std::size_t i = 0; i < 70'000; ++i) positions[3 * i] = i;
    sample.add(positions, 3);
    sample.add<std::uint8_t>({200, 0, 7}, 1);
    sample.add<std::uint16_t>({40'000, 0, 7}, 1);
    sample.add<std::uint32_t>({69'999, 0, 7}, 1);
    sample.json["meshes"] = R"([{'primitives':[{'attributes':{'POSITION':1},'indices':2},
        {'attributes':{'POSITION':1},'indices':3},{'attributes':{'POSITION':1},'indices':4}]}])";
    CHECK(numbers_of(sample.import().meshes) == Indices{200, 0, 7, 40'000, 0, 7, 69'999, 0, 7});
}

TEST_CASE("interleaved attributes are read by stride and offset") {
    Sample sample;
    const std::vector<float> rows = {1, 2, 3, 0, 0, -1, 4, 5, 6, 0, 2, 0, 7, 8, 8, 1, 0, 0};
    sample.add_view(base::bytes_of(rows), "'byteStride':24");
    sample.add_accessor("'bufferView':1,'componentType':5126,'count':3,'type':'VEC3'");
    sample.add_accessor("'bufferView':1,'byteOffset':12,'componentType':5126,'count':3,'type':'VEC3'");
    sample.set_primitive("'attributes':{'POSITION':1,'NORMAL':2}");
    const auto corners = corners_of(sample);
    check_near(corners[2].position, {7, 8, 8});
    CHECK(corners[0].normal == Normal{0, 0, -32767, 0});
    CHECK(corners[1].normal == Normal{0, 32767, 0, 0});
}

TEST_CASE("sparse values replace those of the view, or zeros") {
    const bool has_view = GENERATE(false, true);
    Sample sample;
    sample.add<std::uint16_t>({2}, 1);
    sample.add_floats({5, 6, 7}, 3);
    sample.add_accessor(std::string(has_view ? "'bufferView':0," : "") +
                        R"('componentType':5126,'count':3,'type':'VEC3',
        'sparse':{'count':1,'indices':{'bufferView':1,'componentType':5123},'values':{'bufferView':2}})");
    sample.set_primitive("'attributes':{'POSITION':3}");
    const auto corners = corners_of(sample);
    check_near(corners[1].position, {has_view ? 1 : 0, 0, 0});
    check_near(corners[2].position, {5, 6, 7});
    sample.buffer[36] = 3;
    CHECK_THAT(sample.refusal(), Contains("sparse.indices: holds 3"));
}

TEST_CASE("quantised attributes are scaled only when they are normalised") {
    Sample sample;
    sample.add<std::int16_t>({-300, 0, 0, 1, 0, 0, 0, 1, 0}, 3);
    sample.add<std::int8_t>({-128, 0, 0, 127, 0, 0, 0, 64, 0}, 3, "'normalized':true");
    sample.add<std::uint8_t>({255, 51, 0, 0, 0, 0, 0, 0, 0}, 3, "'normalized':true");
    sample.add<std::uint16_t>({1, 2, 3, 40'000, 0, 0, 0, 0, 0, 0, 0, 0}, 4, "'normalized':true");
    sample.set_primitive("'attributes':{'POSITION':1,'COLOR_0':3}");
    check_near(corners_of(sample)[0].position, {-300, 0, 0});
    CHECK(corners_of(sample)[0].color == Color{65535, 13107, 0, 65535});
    sample.set_primitive("'attributes':{'POSITION':2,'COLOR_0':4}");
    check_near(corners_of(sample)[0].position, {-1, 0, 0});
    check_near(corners_of(sample)[2].position, {0, 64 / 127.0, 0});
    CHECK(corners_of(sample)[0].color == Color{1, 2, 3, 40'000});
}

TEST_CASE("a node's morph weights win over its mesh's") {
    Sample sample;
    sample.add_floats({0, 0, 4, 0, 0, 0, 0, 0, 0}, 3);
    sample.json["meshes"] =
        "[{'weights':[0.5],'primitives':[{'attributes':{'POSITION':0},'targets':[{'POSITION':1}]}]}]";
    sample.json["nodes"] = "[{'mesh':0},{'mesh':0,'weights':[-1]},{'mesh':0}]";
    const scene::Scene imported = sample.import();
    REQUIRE(imported.meshes.size() == 2);
    check_near(test::corners_of(imported.meshes[0])[0].position, {0, 0, 2});
    check_near(test::corners_of(imported.meshes[1])[0].position, {0, 0, -4});
}

TEST_CASE("a skinned mesh follows its joints and not its node") {
    Sample sample;
    sample.add<std::uint8_t>({0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0}, 4);
    sample.add_floats({1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0}, 4);
    sample.add_floats(
        {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -2, 1},
        16);
    sample.set_primitive("'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}");
    sample.json["nodes"] =
        "[{'mesh':0,'skin':0,'translation':[100,0,0]},{'translation':[0,0,1],'children':[2]},{'translation':["
        "0,0,5]}]";
    sample.json["skins"] = "[{'joints':[1,2],'inverseBindMatrices':3}]";
    const auto corners = corners_of(sample);
    check_near(corners[0].position, {0, 0, 1});
    check_near(corners[1].position, {1, 0, 4});
    check_near(corners[2].position, {0, 1, 2.5});
    check_near(contents_of(sample.import()).instances.at(0).transform[3], {0, 0, 0});
    sample.json["skins"] = "[{'joints':[1]}]";
    CHECK_THAT(sample.refusal(), Contains("joint 1 of a skin that has 1"));
}

TEST_CASE("in a skinned mesh, a primitive without joints follows the node, whose mirroring winds them all") {
    const float side = GENERATE(1, -1);
    Sample sample;
    sample.add(std::vector<std::uint8_t>(12), 4);
    sample.add_floats({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, 4);
    sample.json["meshes"] = R"([{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}},
        {'attributes':{'POSITION':0}}]}])";
    sample.json["nodes"] = base::format(
        "[{{'scale':[{},1,1],'children':[1,2]}},{{'mesh':0,'skin':0,'translation':[0,7,0]}},{{}}]", side);
    sample.json["skins"] = "[{'joints':[2]}]";
    const scene::Scene imported = sample.import();
    std::vector<float> heights;
    for (const scene::Instance& instance : contents_of(imported).instances) {
        for (const scene::Part& part : imported.models.at(instance.model.index).parts) {
            const auto corners = test::corners_of(imported.meshes.at(part.mesh.index));
            // No transform here turns z, so the front of either triangle must still be +z.
            const vec3 front =
                cross(corners[1].position - corners[0].position, corners[2].position - corners[0].position);
            check_near(front, {0, 0, 1});
            CHECK(corners[0].normal == Normal{0, 0, 32767, 0});
            heights.push_back((instance.transform * scene::vec4(corners[0].position, 1)).y);
        }
    }
    CHECK_THAT(heights, Catch::UnorderedEquals(std::vector<float>{0, 7}));
}

TEST_CASE("accessors that do not fit their data or their use are refused") {
    const auto [accessor, primitive, cause] = GENERATE(table<std::string, std::string, std::string>({
        {"'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'", "'attributes':{'POSITION':1}",
         "ends at byte 48"},
        {"'bufferView':9,'componentType':5126,'count':3,'type':'VEC3'", "'attributes':{'POSITION':1}",
         "bufferViews[9]"},
        {"'componentType':5126,'count':3,'type':'VEC3','sparse':{'count':60000000}",
         "'attributes':{'POSITION':1}", "50000000 sparse elements"},
        {"'componentType':5126,'count':3,'type':'VEC2'", "'attributes':{'POSITION':1}", "whose type is VEC2"},
        {"'componentType':5121,'count':3,'type':'VEC4'", "'attributes':{'POSITION':0,'COLOR_0':1}",
         "floats or normalized integers"},
        {"'componentType':5124,'count':3,'type':'VEC3'", "'attributes':{'POSITION':1}", "found 5124"},
        {"'componentType':5126,'count':2,'type':'VEC3'", "'attributes':{'POSITION':0,'NORMAL':1}",
         "has 2 elements"},
        {"'componentType':5126,'count':4,'type':'VEC3'", "'attributes':{'POSITION':1}", "multiple of 3"},
        {"'componentType':5126,'count':4000000000,'type':'VEC3'", "'attributes':{'POSITION':1}",
         "50000000 vertices"},
        {"'componentType':5121,'count':3000000000,'type':'SCALAR'", "'attributes':{'POSITION':0},'indices':1",
         "200000000 indices"},
        {"'componentType':5126,'count':3,'type':'SCALAR'", "'attributes':{'POSITION':0},'indices':1",
         "unsigned integers"},
        {"'bufferView':0,'componentType':5125,'count':6,'type':'SCALAR'",
         "'attributes':{'POSITION':0},'indices':1", "only 3 vertices"},
    }));
    Sample sample;
    sample.add_accessor(accessor);
    sample.set_primitive(primitive);
    CHECK_THAT(sample.refusal(), Contains(cause));
}

TEST_CASE("a vertex that is not a number is refused") {
    Sample sample;
    sample.add_floats({0, 0, 1, 0, NAN, 0, 0, 0, 1}, 3);
    sample.set_primitive("'attributes':{'POSITION':0,'NORMAL':1}");
    CHECK_THAT(sample.refusal(), Contains("$.accessors[1]: element 1"));
}
