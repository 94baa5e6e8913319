// Places procedural scenery from its seed.
#pragma once

#include <functional>

#include "core/render/heightfield.hpp"

namespace acrender::render {

// Calls `place` with each instance and the number of its try. A try depends on no other, so a new
// road or clearing moves nothing else. Without `ground`, things stand at y = 0.
void scatter(const scene::Scenery& scenery, const Heightfield* ground,
             const std::function<void(const scene::Instance&, std::uint32_t)>& place);

}  // namespace acrender::render
