// Blames differing pixels on named objects.
#pragma once

#include "gates/compare/pixel_set.hpp"
#include "gates/gate/object_map.hpp"

namespace acrender::gates {

inline constexpr std::size_t listed_culprits = 10;

// Each pixel goes to one of the objects that were or are there, and the largest share comes first.
// Either map may have no layers. Without `before`, an object that has vanished cannot be named.
std::vector<Culprit> find_culprits(const PixelSet& differing, const ObjectMap& before, const ObjectMap& now);

}  // namespace acrender::gates
