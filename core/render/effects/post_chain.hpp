// The full-screen passes that follow the world: depth fog, light shafts, bloom, tone mapping and FXAA.
#pragma once

#include "core/render/effects/effect_context.hpp"

namespace acrender::render {

// Returns the finished 8-bit frame. `depth` is needed by fog and shafts only.
rhi::TextureHandle draw_post_chain(const EffectContext& context, const scene::Effects& effects,
                                   rhi::TextureHandle color, rhi::TextureHandle depth);

}  // namespace acrender::render
