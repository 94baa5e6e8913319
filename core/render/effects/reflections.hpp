// Environment reflections: the solid world drawn into a cube map's faces, then its blurrier levels.
#pragma once

#include "core/render/effects/effect_context.hpp"

namespace acrender::render {

rhi::TextureHandle draw_surroundings(const EffectContext& context, const scene::Reflections& reflections);

}  // namespace acrender::render
