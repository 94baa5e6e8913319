// Maps a glTF's materials, samplers and images onto the scene's. Only those in use are read.
#pragma once

#include <glm/mat3x2.hpp>

#include "core/import/gltf_document.hpp"
#include "core/scene/scene.hpp"

namespace acrender::importer::gltf {

// Where a texture's coordinates come from.
struct UvSource {
    std::size_t set = 0;
    glm::mat3x2 transform = glm::mat3x2(1);
};

struct Surface {
    scene::Ref<scene::Material> material = {};
    std::optional<UvSource> uv = {};
    std::optional<UvSource> emissive_uv = {};
};

class Materials {
public:
    Materials(Document& document, scene::Scene& target) : document_(document), scene_(target) {}

    // Adds the material and its textures, still without texels, on first use.
    const Surface& surface(const JsonCursor& reference);

    // Fills in the textures of one image. Different images may be decoded side by side.
    std::size_t image_count() const { return images_.size(); }
    void decode_image(std::size_t index);

private:
    struct Image {
        Resource file = {};
        bool uses_alpha = false;
        std::vector<std::uint32_t> textures = {};  // one for each way that it is sampled
    };

    Surface convert(const JsonCursor& object, std::uint32_t index);
    scene::Ref<scene::Texture> texture(const JsonCursor& info, bool uses_alpha);
    Image& image(std::uint32_t source, bool uses_alpha);

    Document& document_;
    scene::Scene& scene_;
    std::map<std::uint32_t, Surface> surfaces_;
    std::map<std::pair<std::uint32_t, bool>, std::size_t> image_positions_;
    std::vector<Image> images_;
    std::uint64_t pixels_ = 0;
};

bool samples_alike(const scene::Texture& a, const scene::Texture& b);

}  // namespace acrender::importer::gltf
