#include "tests/gate/toy/toy.hpp"

#include <algorithm>

#include "gate_toy_shaders.hpp"

namespace acrender::toy {

namespace {

using render::Output;

const char* renderer_of(const Quad& quad) { return quad.color[3] < 1 ? "glass" : "solid"; }

class ToyPlayer : public render::Player {
public:
    ToyPlayer(const Toy& toy, rhi::Device& device, render::RenderOptions options)
        : toy_(toy), device_(device), options_(std::move(options)) {
        texture_ = device.create_texture({.name = "levels", .width = 32, .height = 32, .levels = 6});
        for (std::uint32_t level = 0; level < 6; ++level) {
            base::Bytes texels(std::size_t{4} * (32 >> level) * (32 >> level), 255 - 40 * level);
            for (std::size_t i = 3; i < texels.size(); i += 4) texels[i] = 255;
            device.write({.target = texture_, .level = level}, texels);
        }
        sampler_ = device.create_sampler({});
        slot_ = device.create_slot(texture_, sampler_);
    }

    void prepare(std::size_t checkpoint) override {
        shot_ = toy_.shots.at(checkpoint);
        if (!options_.disabled.empty())
            std::erase_if(shot_.quads, [](const Quad& quad) { return quad.color[3] < 1; });
        if (std::exchange(size_, options_.size.value_or(shot_.info.size)) == size_) return;
        const auto target = [&](rhi::Format format, std::uint32_t samples) {
            return device_.create_target({.name = "toy",
                                          .format = format,
                                          .width = size_.width,
                                          .height = size_.height,
                                          .samples = samples});
        };
        samples_ = target(rhi::Format::rgba16f, options_.samples);
        resolved_ = target(rhi::Format::rgba16f, 1);
        depth_ = target(rhi::Format::depth, options_.samples);
        color_ = target(rhi::Format::rgba8_srgb, 1);
        ids_ = target(rhi::Format::rgba8, 1);
        id_depth_ = target(rhi::Format::depth, 1);
    }

    rhi::TextureHandle record(rhi::Frame& frame, Output output) override {
        if (output != Output::color) {
            auto pass = frame.begin_pass(
                {.name = "ids", .color = {{{.target = ids_}}}, .depth = {.target = id_depth_}});
            for (std::size_t i = 0; i < shot_.quads.size(); ++i) {
                Quad quad = shot_.quads[i];
                if (output == Output::solid_object_ids && quad.color[3] < 1) continue;
                quad.color = {static_cast<float>(i + 1) / 255, 0, 0, 0};
                quad.textured = false;
                draw(pass, quad, quad_frag, rhi::Blend::none);
            }
            return ids_;
        }
        Shot shot = shot_;
        if (toy_.meddle) toy_.meddle(device_.capabilities().backend, shot);
        {
            const bool msaa = options_.samples > 1;
            const rhi::ColorAttachment color = {
                .target = msaa ? samples_ : resolved_,
                .clear = {0, 0, 0, 1},
                .resolve = {.target = msaa ? resolved_ : rhi::TextureHandle()}};
            auto pass = frame.begin_pass({.name = "world", .color = {color}, .depth = {.target = depth_}});
            for (const Quad& quad : shot.quads) {
                const auto scope = pass.scope(renderer_of(quad));
                draw(pass, quad, quad_frag, quad.color[3] < 1 ? rhi::Blend::alpha : rhi::Blend::none);
            }
        }
        auto pass = frame.begin_pass(
            {.name = "present", .color = {{{.target = color_}}}, .inputs = {{{.target = resolved_}}}});
        draw(pass, {.name = "screen", .area = {0, 0, shot.info.size.width, shot.info.size.height}}, copy_frag,
             rhi::Blend::none);
        return color_;
    }

    render::ObjectInfo describe(std::uint32_t id) const override {
        const Quad& quad = shot_.quads.at(id - 1);
        return {quad.name, quad.name + " paint", renderer_of(quad)};
    }

private:
    void draw(rhi::PassEncoder& pass, const Quad& quad, const rhi::Shader& fragment, rhi::Blend blend) const {
        const auto x = [&](std::int64_t pixel) {
            return 2.0F * static_cast<float>(pixel) / static_cast<float>(shot_.info.size.width) - 1;
        };
        const auto y = [&](std::int64_t pixel) {
            return 1 - 2.0F * static_cast<float>(pixel) / static_cast<float>(shot_.info.size.height);
        };
        const rhi::Rect& area = quad.area;
        const auto& color = quad.color;
        pass.set_pipeline(device_.pipeline({.name = "quad",
                                            .vertex = &quad_vert,
                                            .fragment = &fragment,
                                            .topology = rhi::Topology::triangle_strip,
                                            .blend = blend,
                                            .formats = pass.formats()}));
        if (pass.formats().depth != rhi::Format::none) {
            pass.set_cull(rhi::Cull::back);
            pass.set_depth({.compare = rhi::Compare::less, .write = blend == rhi::Blend::none});
        }
        pass.set_textures({quad.textured ? slot_ : device_.white_slot(), device_.white_slot()});
        pass.set_push_constants(
            {.view_projection = {x(area.x), y(area.y), x(area.x + area.width), y(area.y + area.height),
                                 color[0], color[1], color[2], color[3], quad.depth}});
        pass.draw({.vertices = 4}, quad.name);
    }

    const Toy& toy_;
    rhi::Device& device_;
    render::RenderOptions options_;
    Shot shot_;
    render::Size size_;
    rhi::Texture texture_;
    rhi::Sampler sampler_;
    rhi::TextureSlot slot_;
    rhi::RenderTarget samples_, resolved_, depth_, color_, ids_, id_depth_;
};

}  // namespace

Shot yard(std::string name) {
    return {.info = {.name = std::move(name), .size = {160, 120}},
            .quads = {{"crate", {10, 10, 10, 10}, {1, 0, 0, 1}, 0.3F},
                      {"barrel", {60, 40, 20, 30}, {0, 1, 0, 1}, 0.4F},
                      {"poster", {120, 20, 16, 16}, {1, 1, 0, 1}, 0.6F, true},
                      {"wall", {0, 0, 160, 100}, {0.2F, 0.2F, 0.3F, 1}, 0.9F},
                      {"glass", {40, 30, 70, 60}, {0, 0, 1, 0.25F}, 0.1F}}};
}

std::vector<render::CheckpointInfo> Toy::checkpoints() const {
    std::vector<render::CheckpointInfo> infos(shots.size());
    std::transform(shots.begin(), shots.end(), infos.begin(), [](const Shot& shot) { return shot.info; });
    return infos;
}

std::unique_ptr<render::Player> Toy::open(rhi::Device& device, const render::RenderOptions& options) const {
    return std::make_unique<ToyPlayer>(*this, device, options);
}

}  // namespace acrender::toy
