#include "core/render/frame_renderer.hpp"

#include "core/render/atmosphere.hpp"

namespace acrender::render {

FrameRenderer::FrameRenderer(rhi::Device& device, const scene::Scene& scene, const RenderOptions& options)
    : options_(options),
      assets_(device, scene, options),
      targets_(device),
      streamer_(assets_, options.day_group),
      effects_(assets_, targets_, world_, options.samples) {}

void FrameRenderer::prepare(std::size_t index) {
    const scene::Checkpoint& checkpoint = assets_.scene.checkpoints.at(index);
    const Size authored = {checkpoint.width, checkpoint.height};
    targets_.trim();
    objects_.clear();
    streamer_.prepare(checkpoint.shot.load(), options_.size.value_or(authored), objects_);
    ui_.prepare(assets_, streamer_.main(), authored, objects_);
    effects_.prepare(streamer_.main());
}

rhi::TextureHandle FrameRenderer::record(rhi::Frame& frame, Output output) {
    const Stage& stage = streamer_.main();
    const View view(stage.shot->camera, stage.size);
    draw_offscreen_views(frame);
    if (output != Output::color || !effects_.any()) return draw_plain(frame, view, output);

    const rhi::TextureHandle color = effects_.record(frame, view);
    if (stage.shot->transit || !ui_.empty()) {
        auto pass =
            frame.begin_pass({.name = "overlays", .color = {{{.target = color, .load = rhi::Load::load}}}});
        draw_overlays(DrawContext(assets_, frame, pass, stage, view, {}));
    }
    return color;
}

void FrameRenderer::draw_offscreen_views(rhi::Frame& frame) {
    view_slots_.clear();
    if (!assets_.features.has(Feature::offscreen_views)) return;
    for (const Stage& stage : streamer_.offscreen()) {
        const std::size_t number = view_slots_.size();
        const rhi::TextureHandle color =
            targets_.get(target_of("offscreen view", rhi::Format::rgba8_srgb, stage.size), number);
        const rhi::TextureHandle depth =
            targets_.get(target_of("offscreen depth", rhi::Format::depth_stencil, stage.size), number);
        view_slots_.push_back(targets_.slot_of(color));

        const View view(stage.shot->camera, stage.size);
        auto pass =
            frame.begin_pass({.name = "offscreen view",
                              .color = {{{.target = color, .clear = background_of(stage)}}},
                              .depth = {.target = depth, .store = rhi::Store::discard, .clear = far_depth}});
        const DrawContext context(assets_, frame, pass, stage, view, {});
        world_.draw_solid(context);
        world_.draw_blended(context);
    }
}

void FrameRenderer::draw_overlays(const DrawContext& context) const {
    draw_transit(context);
    ui_.draw(context, view_slots_);
}

rhi::TextureHandle FrameRenderer::draw_plain(rhi::Frame& frame, const View& view, Output output) {
    const Stage& stage = streamer_.main();
    const bool ids = output != Output::color;
    const std::uint32_t samples = ids ? 1 : options_.samples;
    const rhi::TextureHandle result =
        targets_.get(ids ? target_of("object IDs", rhi::Format::rgba8, stage.size)
                         : target_of("frame", rhi::Format::rgba8_srgb, stage.size));
    rhi::ColorAttachment color = {.target = result,
                                  .clear = ids ? std::array<float, 4>{} : background_of(stage)};
    if (samples > 1) {
        color.target = targets_.get(target_of("frame samples", rhi::Format::rgba8_srgb, stage.size, samples));
        color.store = rhi::Store::discard;
        color.resolve = {result};
    }
    const rhi::TextureHandle depth =
        targets_.get(target_of("depth", rhi::Format::depth_stencil, stage.size, samples), samples);

    auto pass =
        frame.begin_pass({.name = ids ? "object IDs" : "world",
                          .color = {color},
                          .depth = {.target = depth, .store = rhi::Store::discard, .clear = far_depth}});
    const DrawContext context(assets_, frame, pass, stage, view, {.output = output});
    world_.draw_solid(context);
    world_.draw_blended(context);
    draw_overlays(context);
    return result;
}

}  // namespace acrender::render
