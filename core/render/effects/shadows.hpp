// Cascaded sun shadows: one depth-only pass into the layers of one target.
#pragma once

#include "core/render/effects/effect_context.hpp"

namespace acrender::render {

// Each cascade holds all that the view sees within its end, on a grid that is fixed to the world.
Cascades fit_cascades(const scene::Shadows& shadows, const View& view, vec3 to_light);

rhi::TextureHandle draw_shadow_map(const EffectContext& context, const scene::Shadows& shadows,
                                   const Cascades& cascades);

}  // namespace acrender::render
