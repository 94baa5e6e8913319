// The C functions: they turn structs into the scene model, and exceptions into results.
#include <acrender/record.h>

#include <cstring>
#include <mutex>
#include <numeric>

#include "core/base/error.hpp"
#include "core/import/mesh_builder.hpp"
#include "record/recorder.hpp"

struct acr_recording {
    explicit acr_recording(const acrender::base::Path& path) : recorder(path) {}

    std::mutex mutex;
    acrender::record::Recorder recorder;
};

namespace acrender::record {

namespace {

using scene::vec2;
using scene::vec3;
using scene::vec4;

constexpr std::size_t most_vertices = std::size_t{1} << 26;

// Fixed, so that reporting a failure cannot itself fail.
thread_local std::array<char, 2048> last_error = {};

acr_result report(acr_result result, std::string_view message) {
    last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
    return result;
}

template <class Action>
acr_result guarded(const Action& action) {
    try {
        action();
        return ACR_OK;
    } catch (const base::Error& error) {
        return report(error.code() == base::ExitCode::bad_input ? ACR_BAD_INPUT : ACR_FAILED, error.what());
    } catch (const std::exception& error) {
        return report(ACR_FAILED, error.what());
    }
}

template <class T>
T* needed(T* pointer, std::string_view what) {
    if (pointer == nullptr) base::fail_input("`{}` is null.", what);
    return pointer;
}

template <class T>
std::span<const T> list_of(const T* items, std::size_t count, std::size_t most, std::string_view what) {
    if (count > most) base::fail_input("`{}` has a count of {}; the most is {}.", what, count, most);
    return {count == 0 ? items : needed(items, what), count};
}

template <class Action>
acr_result with(acr_recording* recording, const Action& action) {
    return guarded([&] {
        const std::lock_guard lock(needed(recording, "recording")->mutex);
        action(recording->recorder);
    });
}

// Ids count from 1, and wrap round so that 0 is none.
template <class T>
scene::Ref<T> ref_of(acr_id id) {
    return {id - 1};
}

template <class Make>
acr_result adding(acr_recording* recording, acr_id* id, const Make& make) {
    return with(recording, [&](Recorder& recorder) {
        *needed(id, "id") = 0;
        *id = recorder.add(make()).index + 1;
    });
}

const char* text_of(const char* text) { return text == nullptr ? "" : text; }

// A value that does not fit stays out of range, for validation to refuse.
template <class Enum>
Enum choice_of(std::uint32_t value) {
    return static_cast<Enum>(std::min(value, 255U));
}

template <class Value>
Value load(const void* floats) {
    Value value;
    std::memcpy(&value, floats, sizeof(value));
    return value;
}

template <class Value, std::size_t count>
void store(float (&floats)[count], const Value& value) {
    static_assert(sizeof(floats) == sizeof(value));
    std::memcpy(floats, &value, sizeof(value));
}

scene::Texture texture_of(const acr_texture& given) {
    const base::ByteView texels =
        list_of(static_cast<const std::uint8_t*>(given.texels), given.size, scene::max_blob_bytes, "texels");
    return {.name = text_of(given.name),
            .format = choice_of<scene::TextureFormat>(given.format),
            .srgb = given.srgb != 0,
            .width = given.width,
            .height = given.height,
            .levels = given.levels,
            .magnify = choice_of<scene::Filter>(given.magnify),
            .minify = choice_of<scene::Filter>(given.minify),
            .mip = choice_of<scene::MipFilter>(given.mip),
            .wrap_u = choice_of<scene::Wrap>(given.wrap_u),
            .wrap_v = choice_of<scene::Wrap>(given.wrap_v),
            .texels = base::Bytes(texels.begin(), texels.end())};
}

scene::Material material_of(const acr_material& given) {
    return {.name = text_of(given.name),
            .color = load<vec4>(given.color),
            .texture = ref_of<scene::Texture>(given.texture),
            .emissive = load<vec3>(given.emissive),
            .emissive_texture = ref_of<scene::Texture>(given.emissive_texture),
            .alpha_mode = choice_of<scene::AlphaMode>(given.alpha_mode),
            .alpha_cutoff = given.alpha_cutoff,
            .double_sided = given.double_sided != 0,
            .unlit = given.unlit != 0,
            .reflectivity = given.reflectivity,
            .distortion = given.distortion};
}

std::vector<scene::Vertex> vertices_of(const acr_mesh& given) {
    std::vector<scene::Vertex> vertices(
        list_of(given.positions, given.vertex_count, most_vertices, "positions").size());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        const auto attribute = [&]<class Value>(const float* first, Value otherwise) {
            if (first == nullptr) return otherwise;
            return load<Value>(reinterpret_cast<const char*>(first) +
                               i * (given.stride == 0 ? sizeof(Value) : given.stride));
        };
        const vec2 uv = attribute(given.uvs, vec2(0));
        vertices[i] = {.position = attribute(given.positions, vec3(0)),
                       .normal = importer::pack_normal(attribute(given.normals, vec3(0))),
                       .color = importer::pack_color(attribute(given.colors, vec4(1))),
                       .uv = uv,
                       .emissive_uv = attribute(given.emissive_uvs, uv)};
    }
    return vertices;
}

std::vector<scene::Mesh> pieces_of(const acr_mesh& given) {
    const std::string label = base::format("mesh \"{}\"", text_of(given.name));
    const auto listed = list_of(given.indices, given.index_count, 4 * most_vertices, "indices");
    std::vector<scene::Vertex> vertices = vertices_of(given);
    std::vector<std::uint32_t> indices(listed.begin(), listed.end());
    if (given.indices == nullptr) {
        indices.resize(vertices.size());
        std::iota(indices.begin(), indices.end(), 0);
    }
    if (indices.empty()) base::fail_input("{}: is empty. Set its counts.", label);
    const auto topology = choice_of<scene::Topology>(given.topology);
    if (given.normals == nullptr && topology == scene::Topology::triangles)
        importer::average_normals(vertices, indices);
    std::vector<scene::Mesh> pieces = importer::build_meshes(
        {.name = label, .topology = topology, .vertices = vertices, .indices = indices});
    for (scene::Mesh& piece : pieces) piece.name = text_of(given.name);
    return pieces;
}

scene::Model model_of(const char* name, std::span<const acr_part> parts) {
    scene::Model model{.name = text_of(name)};
    for (const acr_part& part : parts)
        model.parts.push_back({ref_of<scene::Mesh>(part.mesh), ref_of<scene::Material>(part.material),
                               load<scene::Transform>(part.transform)});
    return model;
}

scene::Camera camera_of(const acr_camera& given) {
    return {.position = load<vec3>(given.position),
            .target = load<vec3>(given.target),
            .up = load<vec3>(given.up),
            .projection = choice_of<scene::Projection>(given.projection),
            .fov = given.fov,
            .height = given.height,
            .near = given.near_distance,
            .far = given.far_distance};
}

scene::Light light_of(const acr_light& given) {
    return {.name = text_of(given.name),
            .type = choice_of<scene::LightType>(given.type),
            .position = load<vec3>(given.position),
            .direction = load<vec3>(given.direction),
            .color = load<vec3>(given.color),
            .intensity = given.intensity,
            .range = given.range,
            .inner_angle = given.inner_angle,
            .outer_angle = given.outer_angle};
}

// In place, so that names and light sets keep their memory from one commit to the next.
void overwrite(scene::Instance& instance, const acr_instance& given) {
    given.name == nullptr ? instance.name.clear() : void(instance.name = given.name);
    instance.model = ref_of<scene::Model>(given.model);
    std::memcpy(&instance.transform, given.transform, sizeof(given.transform));
    instance.tint = load<vec3>(given.tint);
    instance.alpha = given.alpha;
    instance.highlight = given.highlight;
    instance.indoor = given.indoor != 0;
    instance.draw_distance = given.draw_distance;
    if (given.lights == nullptr && given.light_count == 0) return instance.lights.reset();
    const auto lights =
        list_of(given.lights, given.light_count, scene::lights_per_instance, "an instance's lights");
    if (!instance.lights) instance.lights.emplace();
    instance.lights->assign(lights.begin(), lights.end());
}

void commit(Recorder& recorder, const acr_frame& frame) {
    const auto instances = list_of(frame.instances, frame.instance_count, scene::max_items, "instances");
    const auto lights = list_of(frame.lights, frame.light_count, scene::max_items, "lights");
    const auto json = frame.json == nullptr ? std::nullopt : std::optional<std::string_view>(frame.json);
    recorder.commit({.name = text_of(frame.name),
                     .width = frame.width,
                     .height = frame.height,
                     .blank = frame.blank != 0},
                    json, [&](scene::Shot& shot, std::vector<scene::Instance>& added) {
                        if (frame.camera != nullptr) shot.camera = camera_of(*frame.camera);
                        for (const acr_light& light : lights) shot.contents.lights.push_back(light_of(light));
                        added.resize(instances.size());
                        for (std::size_t i = 0; i < instances.size(); ++i) overwrite(added[i], instances[i]);
                    });
}

// Zero, which is the first of each choice, and then what `set` takes from the model's defaults.
template <class Model, class Struct, class Set>
void init(Struct* target, const Set& set) {
    if (target == nullptr) return;
    *target = {};
    set(Model{});
}

}  // namespace

}  // namespace acrender::record

using namespace acrender;
using namespace acrender::record;

void acr_init_texture(acr_texture* texture) {
    init<scene::Texture>(texture, [&](const auto& usual) { texture->srgb = usual.srgb; });
}

void acr_init_material(acr_material* material) {
    init<scene::Material>(material, [&](const auto& usual) {
        store(material->color, usual.color);
        material->alpha_cutoff = usual.alpha_cutoff;
    });
}

void acr_init_mesh(acr_mesh* mesh) {
    init<scene::Mesh>(mesh, [](const auto& /*usual*/) {});
}

void acr_init_part(acr_part* part) {
    init<scene::Part>(part, [&](const auto& usual) { store(part->transform, usual.transform); });
}

void acr_init_instance(acr_instance* instance) {
    init<scene::Instance>(instance, [&](const auto& usual) {
        store(instance->transform, usual.transform);
        store(instance->tint, usual.tint);
        instance->alpha = usual.alpha;
    });
}

void acr_init_light(acr_light* light) {
    init<scene::Light>(light, [&](const auto& usual) {
        store(light->direction, usual.direction);
        store(light->color, usual.color);
        light->intensity = usual.intensity;
        light->range = usual.range;
        light->outer_angle = usual.outer_angle;
    });
}

void acr_init_camera(acr_camera* camera) {
    init<scene::Camera>(camera, [&](const auto& usual) {
        store(camera->position, usual.position);
        store(camera->up, usual.up);
        camera->fov = usual.fov;
        camera->height = usual.height;
        camera->near_distance = usual.near;
        camera->far_distance = usual.far;
    });
}

void acr_init_frame(acr_frame* frame) {
    init<scene::Checkpoint>(frame, [&](const auto& usual) {
        frame->width = usual.width;
        frame->height = usual.height;
    });
}

const char* acr_last_error(void) { return last_error.data(); }

acr_result acr_open(const char* path, uint32_t abi_version, acr_recording** recording) {
    return guarded([&] {
        *needed(recording, "recording") = nullptr;
        if (abi_version != ACR_ABI_VERSION)
            base::fail_input(
                "The caller has ABI version {}, but this library has {}. Use the record.h that came with it.",
                abi_version, ACR_ABI_VERSION);
        if (*text_of(path) == '\0') base::fail_input("`path` is empty.");
        *recording = new acr_recording(path);
    });
}

acr_result acr_add_texture(acr_recording* recording, const acr_texture* texture, acr_id* id) {
    return adding(recording, id, [&] { return texture_of(*needed(texture, "texture")); });
}

acr_result acr_add_material(acr_recording* recording, const acr_material* material, acr_id* id) {
    return adding(recording, id, [&] { return material_of(*needed(material, "material")); });
}

acr_result acr_add_mesh(acr_recording* recording, const acr_mesh* mesh, acr_id* id) {
    return adding(recording, id, [&] { return pieces_of(*needed(mesh, "mesh")); });
}

acr_result acr_add_model(acr_recording* recording, const char* name, const acr_part* parts,
                         uint32_t part_count, acr_id* id) {
    return adding(recording, id,
                  [&] { return model_of(name, list_of(parts, part_count, scene::max_items, "parts")); });
}

acr_result acr_add_json(acr_recording* recording, const char* json, const char* folder) {
    return with(recording,
                [&](Recorder& recorder) { recorder.add_json(needed(json, "json"), text_of(folder)); });
}

acr_result acr_find(acr_recording* recording, const char* list, const char* name, acr_id* id) {
    return with(recording, [&](Recorder& recorder) {
        *needed(id, "id") = 0;
        *id = recorder.find(text_of(list), text_of(name)) + 1;
    });
}

acr_result acr_commit(acr_recording* recording, const acr_frame* frame) {
    return with(recording, [&](Recorder& recorder) { commit(recorder, *needed(frame, "frame")); });
}

acr_result acr_close(acr_recording* recording) {
    const std::unique_ptr<acr_recording> owned(recording);
    return recording == nullptr ? ACR_OK : with(recording, [](Recorder& recorder) { recorder.close(); });
}
