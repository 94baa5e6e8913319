#include "core/scene/sizes.hpp"

#include <algorithm>

namespace acrender::scene {

std::size_t blob_size(const Texture& texture) {
    std::size_t total = 0;
    for (std::uint32_t level = 0; level < std::min(texture.levels, 32U); ++level) {
        const std::size_t width = std::max(texture.width >> level, 1U);
        const std::size_t height = std::max(texture.height >> level, 1U);
        const std::size_t blocks = ((width + 3) / 4) * ((height + 3) / 4);
        if (texture.format == TextureFormat::rgba8) {
            total += width * height * 4;
        } else {
            total += blocks * (texture.format == TextureFormat::bc1 ? 8 : 16);
        }
    }
    return total;
}

std::size_t blob_size(const Mesh& mesh) {
    return mesh.vertex_count * sizeof(Vertex) + mesh.index_count * sizeof(std::uint16_t);
}

std::size_t blob_size(const Terrain& terrain) {
    return sizeof(TerrainPoint) * points_along(terrain.blocks_x) * points_along(terrain.blocks_z);
}

}  // namespace acrender::scene
