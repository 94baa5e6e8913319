#include "core/render/scenery.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/base/random.hpp"

namespace acrender::render {

namespace {

bool suits(const scene::Scenery& scenery, const Ground& ground) {
    const auto& layers = scenery.layers;
    return !ground.on_road && !ground.under_water &&
           ground.normal.y >= std::cos(glm::radians(scenery.max_slope)) &&
           (layers.empty() || std::find(layers.begin(), layers.end(), ground.layer) != layers.end());
}

}  // namespace

void scatter(const scene::Scenery& scenery, const Heightfield* ground,
             const std::function<void(const scene::Instance&, std::uint32_t)>& place) {
    if (scenery.models.empty()) return;
    scene::Instance instance = {.draw_distance = scenery.draw_distance};
    for (std::uint32_t number = 0; number < scenery.count; ++number) {
        base::Random random(scenery.seed, number);
        const vec2 spot = {random.between(scenery.min.x, scenery.max.x),
                           random.between(scenery.min.y, scenery.max.y)};
        const std::optional<Ground> under = ground ? ground->ground_at(spot) : Ground{};
        const auto clears = [&](vec3 circle) { return glm::distance(vec2(circle), spot) < circle.z; };
        if (!under || (ground && !suits(scenery, *under)) ||
            std::any_of(scenery.clearings.begin(), scenery.clearings.end(), clears)) {
            continue;
        }
        instance.model = scenery.models[random.below(scenery.models.size())];
        const float scale = random.between(scenery.scale.x, scenery.scale.y);
        const float angle = glm::radians(random.between(0, 360));
        const float cosine = std::cos(angle) * scale, sine = std::sin(angle) * scale;
        instance.transform = {vec3(cosine, 0, -sine), vec3(0, scale, 0), vec3(sine, 0, cosine),
                              vec3(spot.x, under->height, spot.y)};
        const float shade = random.between(-0.6F, 0.6F);
        const vec3 hue = {random.between(-0.4F, 0.4F), random.between(-0.2F, 0.2F),
                          random.between(-0.4F, 0.4F)};
        instance.tint = 1.0F + (hue + shade) * scenery.tint_variation;
        place(instance, number);
    }
}

}  // namespace acrender::render
