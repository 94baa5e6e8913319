#include "still_life.hpp"

#include <cstring>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <still_life_shaders.hpp>

namespace {

using namespace acrender;

struct Camera {
    const char* name;
    glm::vec3 eye;
};
const Camera cameras[] = {{"front", {0.7F, 2.1F, 5.2F}}, {"above", {-3.1F, 4.3F, 2.9F}}};
constexpr render::Size image_size = {480, 270};

enum Shape { box, sphere };

struct Thing {
    const char* name;
    const char* material;
    Shape shape;
    glm::vec3 center;
    glm::vec3 half_size;
    glm::vec3 color;
    float gloss = 0;  // anything without it is chequered
};
const Thing things[] = {
    {"table", "cloth", box, {0, -0.1F, 0}, {2.6F, 0.1F, 1.7F}, {0.8F, 0.75F, 0.65F}},
    {"crate", "red paint", box, {-1.4F, 0.5F, 0}, {0.5F, 0.5F, 0.5F}, {0.7F, 0.12F, 0.08F}},
    {"ball", "chrome", sphere, {0.1F, 0.6F, 0.5F}, {0.6F, 0.6F, 0.6F}, {0.9F, 0.7F, 0.3F}, 0.7F},
    {"pillar", "blue paint", box, {1.4F, 0.9F, -0.5F}, {0.3F, 0.9F, 0.3F}, {0.1F, 0.25F, 0.7F}},
};

// Mirrors `thing` in shaders/thing.glsl.
struct ThingUniform {
    glm::vec4 center, half_size, color_gloss, eye;
    glm::uvec4 id;
};

struct Vertex {
    glm::vec3 position, normal;
    glm::vec2 uv;
};

struct Geometry {
    std::vector<Vertex> vertices;
    std::vector<std::uint16_t> indices;

    // A cube with each face cut into cells by cells. A sphere is that cube, inflated.
    rhi::IndexedDraw add(Shape shape, int cells) {
        const auto first = static_cast<std::uint32_t>(indices.size());
        for (int face = 0; face < 6; ++face) {
            glm::vec3 out(0), right(0);
            out[face % 3] = face < 3 ? 1 : -1;
            right[(face + 1) % 3] = 1;
            for (int y = 0; y <= cells; ++y) {
                for (int x = 0; x <= cells; ++x) {
                    const int here = static_cast<int>(vertices.size());
                    const int above = here + cells + 1;
                    const glm::vec2 uv = glm::vec2(x, y) / static_cast<float>(cells);
                    const glm::vec3 point = out + (2 * uv.x - 1) * right + (2 * uv.y - 1) * cross(out, right);
                    vertices.push_back(shape == box ? Vertex{point, out, uv}
                                                    : Vertex{normalize(point), normalize(point), uv});
                    if (x == cells || y == cells) continue;
                    for (int index : {here, here + 1, above, above, here + 1, above + 1})
                        indices.push_back(static_cast<std::uint16_t>(index));
                }
            }
        }
        return {.indices = static_cast<std::uint32_t>(indices.size()) - first, .first_index = first};
    }
};

template <class T>
rhi::Buffer make_buffer(rhi::Device& device, std::string_view name, const std::vector<T>& items) {
    rhi::Buffer buffer = device.create_buffer({.name = name, .size = items.size() * sizeof(T)});
    device.write(buffer, 0, {reinterpret_cast<const std::uint8_t*>(items.data()), items.size() * sizeof(T)});
    return buffer;
}

// Eight by eight squares, in every mip level down to one texel a square.
rhi::Texture make_chequer(rhi::Device& device) {
    rhi::Texture texture =
        device.create_texture({.name = "chequer", .width = 128, .height = 128, .levels = 5});
    for (std::uint32_t level = 0; level < 5; ++level) {
        const std::uint32_t side = 128 >> level;
        base::Bytes texels;
        for (std::uint32_t i = 0; i < side * side; ++i) {
            const std::uint8_t grey = (i % side * 8 / side + i / side * 8 / side) % 2 == 0 ? 255 : 200;
            texels.insert(texels.end(), {grey, grey, grey, 255});
        }
        device.write({.target = texture, .level = level}, texels);
    }
    return texture;
}

class StillLifePlayer : public render::Player {
public:
    StillLifePlayer(rhi::Device& device, const render::RenderOptions& options)
        : device_(device), size_(options.size.value_or(image_size)) {
        Geometry geometry;
        shapes_ = {geometry.add(box, 1), geometry.add(sphere, 12)};
        vertices_ = make_buffer(device, "vertices", geometry.vertices);
        indices_ = make_buffer(device, "indices", geometry.indices);
        chequer_ = make_chequer(device);
        sampler_ = device.create_sampler({});
        slot_ = device.create_slot(chequer_, sampler_);

        color_ = make_target("color", rhi::Format::rgba8_srgb, 1);
        depth_ = make_target("depth", rhi::Format::depth, options.samples);
        if (options.samples > 1) samples_ = make_target("samples", rhi::Format::rgba8_srgb, options.samples);
        ids_ = make_target("ids", rhi::Format::rgba8, 1);
        id_depth_ = make_target("id depth", rhi::Format::depth, 1);
    }

    void prepare(std::size_t checkpoint) override { eye_ = cameras[checkpoint].eye; }

    rhi::TextureHandle record(rhi::Frame& frame, render::Output output) override {
        if (output != render::Output::color) {
            draw(frame, {.name = "ids", .color = {{{.target = ids_}}}, .depth = {.target = id_depth_}},
                 shaders::id_frag);
            return ids_;
        }
        rhi::ColorAttachment color = {.target = color_, .clear = {0.02F, 0.025F, 0.04F, 1}};
        if (samples_) color = {.target = samples_, .clear = color.clear, .resolve = {.target = color_}};
        draw(frame, {.name = "world", .color = {color}, .depth = {.target = depth_}}, shaders::thing_frag);
        return color_;
    }

    render::ObjectInfo describe(std::uint32_t id) const override {
        return {.object = things[id - 1].name, .material = things[id - 1].material, .renderer = "things"};
    }

    std::uint64_t visible_instances() const override { return std::size(things); }

private:
    rhi::RenderTarget make_target(std::string_view name, rhi::Format format, std::uint32_t samples) {
        return device_.create_target({.name = name,
                                      .format = format,
                                      .width = size_.width,
                                      .height = size_.height,
                                      .samples = samples});
    }

    void draw(rhi::Frame& frame, const rhi::PassDescription& description, const rhi::Shader& fragment) {
        rhi::PassEncoder pass = frame.begin_pass(description);
        const auto scope = pass.scope("things");
        pass.set_pipeline(
            device_.pipeline({.name = "thing",
                              .vertex = &shaders::thing_vert,
                              .fragment = &fragment,
                              .attributes = {{{rhi::VertexFormat::float3, offsetof(Vertex, position)},
                                              {rhi::VertexFormat::float3, offsetof(Vertex, normal)},
                                              {rhi::VertexFormat::float2, offsetof(Vertex, uv)}}},
                              .vertex_stride = sizeof(Vertex),
                              .formats = pass.formats()}));
        pass.set_vertices({.buffer = vertices_});
        pass.set_indices({.buffer = indices_});
        pass.set_cull(rhi::Cull::back);
        pass.set_depth({.compare = rhi::Compare::less, .write = true});

        const float aspect = static_cast<float>(size_.width) / static_cast<float>(size_.height);
        const glm::mat4 view_projection = glm::perspectiveRH_ZO(0.7F, aspect, 0.5F, 20.0F) *
                                          glm::lookAt(eye_, glm::vec3(0, 0.4F, 0), glm::vec3(0, 1, 0));
        rhi::PushConstants constants;
        std::memcpy(constants.view_projection.data(), &view_projection, sizeof view_projection);
        pass.set_push_constants(constants);

        std::uint32_t id = 0;
        for (const Thing& thing : things) {
            pass.set_uniform(0, frame.upload_value(ThingUniform{{thing.center, 1},
                                                                {thing.half_size, 0},
                                                                {thing.color, thing.gloss},
                                                                {eye_, 1},
                                                                glm::uvec4(++id)}));
            pass.set_textures({thing.gloss > 0 ? device_.white_slot() : slot_, device_.white_slot()});
            // The label is how a bisection names this draw.
            pass.draw_indexed(shapes_.at(thing.shape), thing.name);
        }
    }

    rhi::Device& device_;
    render::Size size_;
    glm::vec3 eye_ = {};
    std::array<rhi::IndexedDraw, 2> shapes_;
    rhi::Buffer vertices_, indices_;
    rhi::Texture chequer_;
    rhi::Sampler sampler_;
    rhi::TextureSlot slot_;
    rhi::RenderTarget color_, samples_, depth_, ids_, id_depth_;
};

}  // namespace

std::vector<render::CheckpointInfo> StillLife::checkpoints() const {
    std::vector<render::CheckpointInfo> infos;
    for (const Camera& camera : cameras) infos.push_back({.name = camera.name, .size = image_size});
    return infos;
}

std::unique_ptr<render::Player> StillLife::open(rhi::Device& device,
                                                const render::RenderOptions& options) const {
    return std::make_unique<StillLifePlayer>(device, options);
}
