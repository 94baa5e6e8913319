#include "core/import/gltf_lights.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

#include "core/base/error.hpp"

namespace acrender::importer::gltf {
namespace {

constexpr std::size_t max_lights = 10'000;

scene::Light read_light(const JsonCursor& object, const JsonCursor& node, const glm::dmat4& to_world,
                        const Sphere& model) {
    scene::Light light = {
        .name = name_of(node, name_of(object, "")),
        .type = static_cast<scene::LightType>(object.at("type").choice({"point", "spot", "directional"})),
        .position = to_world[3],
        .color = glm::max(numbers_of(object, "color", 3, glm::dvec4(1)), 0.0),
        .intensity = static_cast<float>(number_of(object, "intensity", 1, 0)),
        .range = static_cast<float>(finite_distance_of(object, "range").value_or(0)),
    };
    // No range is infinite. At four times the reach of the model, the falloff takes less than 1%.
    if (light.range == 0)
        light.range = 4 * (length(model.center - glm::dvec3(light.position)) + model.radius);
    if (light.type != scene::LightType::point) light.direction = forward_of(node, to_world);
    if (const auto cone = light.type == scene::LightType::spot ? object.find("spot") : std::nullopt) {
        const double outer = number_of(*cone, "outerConeAngle", std::numbers::pi / 4, 0);
        light.outer_angle = std::clamp(glm::degrees(outer), 0.1, 90.0);
        light.inner_angle =
            std::min<float>(glm::degrees(number_of(*cone, "innerConeAngle", 0, 0)), light.outer_angle);
    }
    return light;
}

// Roughly what the instance's best-lit side gets from the strongest light.
double illuminance(const Sphere& instance, std::span<const scene::Light> lights) {
    double strongest = 0;
    for (const scene::Light& light : lights) {
        double amount = double{light.intensity} * std::max({light.color.r, light.color.g, light.color.b});
        if (light.type != scene::LightType::directional) {
            const double apart = length(instance.center - glm::dvec3(light.position));
            if (apart - instance.radius > light.range) continue;
            const double distance = std::max(apart, instance.radius / 2);
            amount /= 1 + distance * distance;
        }
        strongest = std::max(strongest, amount);
    }
    return strongest;
}

// glTF has no exposure, and exporters write anything from 1 to 100,000 for the same picture. Exposing
// smoothly would hide a change of brightness from the gate, and let one moved object change every pixel.
// So it goes in steps, of a size that no round factor cancels.
double exposure_for(std::span<const scene::Light> lights, const scene::Scene& assets,
                    std::span<const scene::Instance> instances) {
    constexpr double brightest = 1.2;
    constexpr double step = 3.5;
    constexpr std::size_t most_samples = 1024;
    std::vector<double> samples;
    for (std::size_t i = 0; i < instances.size(); i += instances.size() / most_samples + 1) {
        const double amount = illuminance(sphere_round(assets, instances.subspan(i, 1)), lights);
        if (amount > 0) samples.push_back(amount);
    }
    std::sort(samples.begin(), samples.end());
    double exposure = 1;
    while (!samples.empty() && samples[samples.size() / 2] * exposure > brightest) exposure /= step;
    return exposure;
}

}  // namespace

std::vector<scene::Light> read_lights(Document& document, const Nodes& nodes, const scene::Scene& assets,
                                      std::span<const scene::Instance> instances) {
    if (document.list("lights").size() == 0) return {};
    const Sphere model = sphere_round(assets, instances);
    std::vector<scene::Light> lights;
    for (const std::uint32_t index : nodes.shown) {
        const JsonCursor& node = document.list("nodes")[index];
        const auto holder = extension(node, "KHR_lights_punctual");
        if (!holder) continue;
        if (lights.size() == max_lights)
            node.fail(base::format("takes the file past {} lights.", max_lights));
        const JsonCursor& object = document.list("lights").at(holder->at("light"));
        const glm::dmat4& to_world = nodes.to_world[index];
        // A scale of 0 is how glTF hides a part of the tree.
        if (length(glm::dvec3(to_world[2])) == 0 && object.at("type").text() != "point") {
            document.leave_out("lights that a scale of 0 leaves without a direction");
            continue;
        }
        lights.push_back(read_light(object, node, to_world, model));
    }
    const double exposure = exposure_for(lights, assets, instances);
    for (scene::Light& light : lights) light.intensity *= exposure;
    return lights;
}

scene::Lighting lighting_for(const scene::Camera& camera, bool has_lights) {
    if (has_lights) return {.sunlight = scene::Rgb(0), .ambient = scene::Rgb(0.1F)};
    const glm::dvec3 forward = normalize(glm::dvec3(camera.target) - glm::dvec3(camera.position));
    const glm::dvec3 right = normalize(cross(forward, glm::dvec3(camera.up)));
    return {.sun_direction = normalize(forward + right * 0.35 - cross(right, forward) * 0.6),
            .sunlight = scene::Rgb(0.75F),
            .ambient = scene::Rgb(0.25F)};
}

}  // namespace acrender::importer::gltf
