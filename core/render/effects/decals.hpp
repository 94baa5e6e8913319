// Decals: the stencil marks the solid surfaces inside each one's box, and its texture is projected there.
#pragma once

#include "core/render/draw_context.hpp"

namespace acrender::render {

// The pass has the solid world's depth and a clear stencil, and a copy of that depth as an input.
void draw_decals(const DrawContext& context);

}  // namespace acrender::render
