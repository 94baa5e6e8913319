#include "core/render/particles.hpp"

#include <glm/ext/matrix_transform.hpp>
#include <glm/trigonometric.hpp>

#include "core/base/random.hpp"

namespace acrender::render {

Particle particle_at(const scene::Emitter& emitter, std::uint32_t index, float time, std::uint32_t seed) {
    const double lives = double{time} / emitter.lifetime + (index + 0.5) / emitter.count;
    const double generation = std::floor(lives);
    const auto progress = static_cast<float>(lives - generation);
    const float age = progress * emitter.lifetime;

    const auto stream = static_cast<std::uint64_t>(static_cast<std::int64_t>(std::fmod(generation, 0x1p32)));
    base::Random random(std::uint64_t{emitter.seed} + seed, stream << 32 | index);
    const auto spread = [&] {
        return vec3{random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)};
    };
    const vec3 start = emitter.position + emitter.extent * spread();
    const vec3 velocity = emitter.velocity + emitter.velocity_spread * spread();
    const vec3 turning = spread();
    // Without spin, a particle stays upright, as a flame must.
    const float angle =
        emitter.spin == 0 ? 0 : glm::radians(180 * turning.x + emitter.spin * turning.y * age);
    return {.position = start + (velocity + emitter.acceleration * (age / 2)) * age,
            .size = glm::mix(emitter.size.x, emitter.size.y, progress),
            .color = glm::mix(emitter.start_color, emitter.end_color, progress),
            .angle = angle,
            .axis = spread() + vec3(0, 1.5F, 0)};
}

scene::Box bounds_of(const scene::Emitter& emitter, const scene::Scene& scene) {
    float radius = 0.71F;
    if (emitter.model) {
        for (const scene::Part& part : scene.models[emitter.model.index].parts) {
            const scene::Box& box = scene.meshes[part.mesh.index].bounds;
            const vec3 corner = glm::max(glm::abs(box.min), glm::abs(box.max));
            float reach = glm::length(part.transform[3]);
            for (int axis = 0; axis < 3; ++axis) reach += glm::length(part.transform[axis]) * corner[axis];
            radius = std::max(radius, reach);
        }
    }
    const float life = emitter.lifetime;
    const vec3 margin =
        glm::abs(emitter.extent) + radius * std::max(std::abs(emitter.size.x), std::abs(emitter.size.y));
    const vec3 fall = emitter.acceleration * (life * life / 2);
    const vec3 spread = glm::abs(emitter.velocity_spread);
    return {
        emitter.position - margin + glm::min((emitter.velocity - spread) * life, 0.0F) + glm::min(fall, 0.0F),
        emitter.position + margin + glm::max((emitter.velocity + spread) * life, 0.0F) +
            glm::max(fall, 0.0F)};
}

scene::Transform billboard_transform(const Particle& particle, const View& view) {
    const float cosine = std::cos(particle.angle) * particle.size,
                sine = std::sin(particle.angle) * particle.size;
    return {view.right * cosine + view.up * sine, view.up * cosine - view.right * sine,
            -view.forward * particle.size, particle.position};
}

scene::Transform mesh_transform(const Particle& particle) {
    scene::Transform transform(glm::rotate(mat4(1), particle.angle, particle.axis) * particle.size);
    transform[3] = particle.position;
    return transform;
}

}  // namespace acrender::render
