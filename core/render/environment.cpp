#include "core/render/environment.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/base/error.hpp"

namespace acrender::render {

namespace {

scene::SkyKey key_at(const std::vector<scene::SkyKey>& keys, float hour) {
    const auto later =
        std::find_if(keys.begin(), keys.end(), [&](const auto& key) { return key.hour > hour; });
    const scene::SkyKey& a = later == keys.begin() ? keys.back() : *(later - 1);
    const scene::SkyKey& b = later == keys.end() ? keys.front() : *later;
    const float span = glm::mod(b.hour - a.hour, 24.0F);
    const float share = span > 0 ? glm::mod(hour - a.hour, 24.0F) / span : 0;
    const auto mixed = [&](auto field) { return glm::mix(a.*field, b.*field, share); };
    using Key = scene::SkyKey;
    return {hour,
            mixed(&Key::zenith),
            mixed(&Key::horizon),
            mixed(&Key::sunlight),
            mixed(&Key::ambient),
            mixed(&Key::clouds),
            mixed(&Key::stars),
            mixed(&Key::fog_start),
            mixed(&Key::fog_end)};
}

}  // namespace

Environment environment_of(const scene::Lighting& lighting) {
    return {.to_light = -glm::normalize(lighting.sun_direction),
            .sunlight = lighting.sunlight,
            .ambient = lighting.ambient};
}

Environment environment_of(const scene::Sky& sky, std::uint32_t day_group, float hour) {
    if (day_group >= sky.day_groups.size()) {
        base::fail_input("the sky \"{}\" has no day group {}. Choose one from 0 to {}.", sky.name, day_group,
                         sky.day_groups.size() - 1);
    }
    const scene::DayGroup& group = sky.day_groups[day_group];
    const scene::SkyKey key = key_at(group.keys, glm::mod(hour, 24.0F));
    const float arc = glm::radians((hour - 6) * 15), tilt = glm::radians(sky.sun_tilt);
    const vec3 to_sun = {std::cos(arc), std::sin(arc) * std::cos(tilt), std::sin(arc) * std::sin(tilt)};
    return {.to_light = to_sun.y >= 0 ? to_sun : -to_sun,
            .sunlight = key.sunlight,
            .ambient = key.ambient,
            .fog = scene::Fog{key.horizon, key.fog_start, key.fog_end},
            .weather = group.weather,
            .sky = &sky,
            .colors = key,
            .to_sun = to_sun,
            .cloud_cover = group.cloud_cover};
}

}  // namespace acrender::render
