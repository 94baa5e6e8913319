// Plays a scene's checkpoints on one device. It owns the passes of a plain frame: one for each offscreen
// view, then one for all the rest.
#pragma once

#include "core/render/effects/effect_frame.hpp"
#include "core/render/streamer.hpp"
#include "core/render/ui_renderer.hpp"

namespace acrender::render {

class FrameRenderer : public Player {
public:
    FrameRenderer(rhi::Device& device, const scene::Scene& scene, const RenderOptions& options);

    void prepare(std::size_t checkpoint) override;
    rhi::TextureHandle record(rhi::Frame& frame, Output output) override;
    ObjectInfo describe(std::uint32_t id) const override { return objects_.describe(id); }
    std::uint64_t visible_instances() const override { return world_.visible_instances(); }

    const Assets& assets() const { return assets_; }

private:
    void draw_offscreen_views(rhi::Frame& frame);
    void draw_overlays(const DrawContext& context) const;
    rhi::TextureHandle draw_plain(rhi::Frame& frame, const View& view, Output output);

    RenderOptions options_;
    Assets assets_;
    TargetPool targets_;
    Streamer streamer_;
    ObjectTable objects_;
    WorldRenderer world_;
    UiRenderer ui_;
    EffectFrame effects_;
    std::vector<rhi::SlotHandle> view_slots_;
};

}  // namespace acrender::render
