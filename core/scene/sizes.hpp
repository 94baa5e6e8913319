// How many bytes each asset's blob holds.
#pragma once

#include "core/scene/world.hpp"

namespace acrender::scene {

// Of every level together.
std::size_t blob_size(const Texture& texture);
std::size_t blob_size(const Mesh& mesh);
std::size_t blob_size(const Terrain& terrain);

// Terrain points along a side of this many landblocks.
constexpr std::uint32_t points_along(std::uint32_t blocks) { return blocks * landblock_cells + 1; }

}  // namespace acrender::scene
