#include "tests/import/sample.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "core/image/png.hpp"
#include "core/scene/validate.hpp"

namespace acrender::test {

Sample::Sample() : json({{"asset", "{'version':'2.0'}"}, {"nodes", "[{'mesh':0}]"}}) {
    add_floats({0, 0, 0, 1, 0, 0, 0, 1, 0}, 3);
    set_primitive("'attributes':{'POSITION':0}");
}

std::size_t Sample::append(const std::string& list, const std::string& properties) {
    std::string& items = json[list];
    items = (items.empty() ? "[" : items.substr(0, items.size() - 1) + ",") + "{" + properties + "}]";
    return counts_[list]++;
}

std::size_t Sample::add_view(base::ByteView bytes, const std::string& properties) {
    const std::size_t offset = buffer.size();
    buffer.insert(buffer.end(), bytes.begin(), bytes.end());
    buffer.resize((buffer.size() + 3) / 4 * 4);
    return append("bufferViews",
                  base::format("'buffer':0,'byteOffset':{},'byteLength':{}{}{}", offset, bytes.size(),
                               std::string(properties.empty() ? "" : ","), properties));
}

std::size_t Sample::add_accessor(const std::string& properties) { return append("accessors", properties); }

std::size_t Sample::add_packed(base::ByteView bytes, int code, std::size_t count, int width,
                               const std::string& properties) {
    const std::string type = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : base::format("VEC{}", width);
    return add_accessor(base::format("'bufferView':{},'componentType':{},'count':{},'type':'{}'{}{}",
                                     add_view(bytes), code, count, type,
                                     std::string(properties.empty() ? "" : ","), properties));
}

std::size_t Sample::add_png(std::uint8_t red) {
    return add_view(image::encode_png(image::Image{1, 1, {red, 0, 0, 255}}));
}

void Sample::set_primitive(const std::string& properties) {
    json["meshes"] = "[{'primitives':[{" + properties + "}]}]";
}

std::string Sample::text(const std::string& uri) const {
    std::string result = base::format("{{'buffers':[{{'byteLength':{}{}}}]", buffer.size(),
                                      uri.empty() ? "" : ",'uri':'" + uri + "'");
    for (const auto& property : json) result += base::format(",\r\n'{}':{}", property.first, property.second);
    std::replace(result.begin(), result.end(), '\'', '"');
    return result + "}";
}

base::Bytes Sample::glb() const {
    std::string chunk = text("");
    chunk.resize((chunk.size() + 3) / 4 * 4, ' ');
    const auto word = [](std::uint32_t value) {
        return std::string(base::text_of(base::bytes_of(std::array{value})));
    };
    const std::string file = "glTF" + word(2) + word(28 + chunk.size() + buffer.size()) + word(chunk.size()) +
                             "JSON" + chunk + word(buffer.size()) + word(0x004e4942) +
                             std::string(base::text_of(buffer));
    return {file.begin(), file.end()};
}

base::Path Sample::write(const base::Path& name) const {
    base::write_file(folder / name, glb());
    return folder / name;
}

scene::Scene Sample::import() const {
    scene::Scene imported = importer::import_gltf(write());
    scene::validate(imported, "the imported scene");
    return imported;
}

std::string Sample::refusal() const {
    std::string message = refusal_of([&] { importer::import_gltf(write()); });
    CHECK_THAT(message, Catch::Contains("sample.glb: "));
    return message;
}

std::vector<scene::Vertex> corners_of(const scene::Mesh& mesh) {
    const auto data = mesh.data.load();
    REQUIRE(data->size() == mesh.vertex_count * sizeof(scene::Vertex) + mesh.index_count * 2);
    const auto* vertices = reinterpret_cast<const scene::Vertex*>(data->data());
    const auto* indices = reinterpret_cast<const std::uint16_t*>(vertices + mesh.vertex_count);
    std::vector<scene::Vertex> corners(mesh.index_count);
    for (std::size_t i = 0; i < corners.size(); ++i) corners[i] = vertices[indices[i]];
    return corners;
}

scene::Contents contents_of(const scene::Scene& imported) { return *imported.groups.at(0).contents.load(); }

std::string refusal_of(const std::function<void()>& action) {
    const base::Error error = error_of(action);
    CHECK(error.code() == base::ExitCode::bad_input);
    return error.what();
}

std::string warnings_of(const std::function<void()>& action) {
    struct Redirection {
        int saved = dup(STDERR_FILENO);
        ~Redirection() {
            dup2(saved, STDERR_FILENO);
            close(saved);
        }
    };
    const ScratchDir folder;
    const Redirection redirection;
    const int file = creat((folder / "err").c_str(), 0600);
    dup2(file, STDERR_FILENO);
    close(file);
    action();
    return read_text(folder / "err");
}

void add_everything(Sample& sample) {
    sample.add<std::uint16_t>({0, 1, 2}, 1);
    sample.add_floats({0, 0, 1, 0, 0, 1}, 2);
    sample.add<std::uint8_t>({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 4);
    sample.add_floats({1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, 4);
    sample.add_floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 16);
    sample.add_accessor(R"('componentType':5126,'count':3,'type':'VEC3',
        'sparse':{'count':2,'indices':{'bufferView':1,'componentType':5123},'values':{'bufferView':0}})");
    sample.json["images"] = base::format("[{{'bufferView':{}}}]", sample.add_png(9));
    sample.json["textures"] = "[{'source':0,'sampler':0}]";
    sample.json["samplers"] = "[{'minFilter':9729}]";
    sample.json["materials"] = R"([{'alphaCutoff':1,'pbrMetallicRoughness':{'baseColorFactor':[1,1,1,1],
        'baseColorTexture':{'index':0,'extensions':{'KHR_texture_transform':{'scale':[1,2]}}}}}])";
    sample.json["meshes"] =
        R"([{'weights':[1],'primitives':[{'indices':1,'material':0,'mode':5,'targets':[{'POSITION':6}],
        'attributes':{'POSITION':0,'NORMAL':6,'COLOR_0':4,'TEXCOORD_0':2,'JOINTS_0':3,'WEIGHTS_0':4}}]}])";
    sample.json["skins"] = "[{'joints':[1],'inverseBindMatrices':5}]";
    sample.json["cameras"] = "[{'type':'perspective','perspective':{'yfov':1,'znear':1,'zfar':9}}]";
    sample.json["extensions"] =
        "{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':5,'spot':{'outerConeAngle':1}}]}}";
    sample.json["nodes"] = R"([{'mesh':0,'skin':0,'children':[1]},
        {'mesh':0,'scale':[1,2,3],'rotation':[0,0,0,1],'extensions':{'KHR_lights_punctual':{'light':0},
         'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}},{'camera':0,'translation':[0,0,5]}])";
    sample.json["scenes"] = "[{'nodes':[0,2]}]";
}

}  // namespace acrender::test
