// Cuts a scene down to some of its checkpoints.
#pragma once

#include <span>

#include "core/scene/scene.hpp"

namespace acrender::scene {

// The checkpoints at these positions, and only the assets that they use, in the same order.
Scene subset(const Scene& scene, std::span<const std::size_t> checkpoints);

}  // namespace acrender::scene
