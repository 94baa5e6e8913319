// Deferred lighting: solid surfaces go into a G-buffer, and each light is then added over its part of the
// screen.
#pragma once

#include "core/render/effects/effect_context.hpp"

namespace acrender::render {

using SurfaceInputs = std::array<rhi::PassInput, rhi::pass_input_count>;

// Positions in SurfaceInputs; see surface_effects.glsl.
inline constexpr std::size_t input_shadow_map = 0;
inline constexpr std::size_t input_surroundings = 1;
inline constexpr std::size_t input_solid_depth = 2;
inline constexpr std::size_t input_solid_color = 3;

// Leaves the lit solid world in `color` and `depths`, which have one sample whatever `samples` is.
void draw_deferred(const EffectContext& context, DrawSettings settings, const SurfaceInputs& inputs,
                   std::uint32_t samples, rhi::TextureHandle color, rhi::TextureHandle depths);

}  // namespace acrender::render
