// The light, fog and weather of a checkpoint, from its sky at its hour or from its own settings.
#pragma once

#include "core/render/gpu_records.hpp"
#include "core/scene/shot.hpp"

namespace acrender::render {

struct Environment {
    vec3 to_light = {0, 1, 0};  // the sun, or the moon while the sun is down
    vec3 sunlight = {};
    vec3 ambient = {};
    std::optional<scene::Fog> fog = {};
    scene::Weather weather = {};

    // Only with a sky.
    const scene::Sky* sky = nullptr;
    scene::SkyKey colors = {};
    vec3 to_sun = {0, 1, 0};
    float cloud_cover = 0;
};

Environment environment_of(const scene::Lighting& lighting);

// A day group that the sky does not have is exit 2.
Environment environment_of(const scene::Sky& sky, std::uint32_t day_group, float hour);

}  // namespace acrender::render
