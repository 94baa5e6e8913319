#include "core/render/view.hpp"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

namespace acrender::render {

namespace {
vec2 shape_of(Size size) { return {static_cast<float>(size.width) / static_cast<float>(size.height), 1}; }
}  // namespace

View::View(const scene::Camera& camera, Size frame_size)
    : eye(camera.position),
      forward(glm::normalize(camera.target - camera.position)),
      right(glm::normalize(glm::cross(forward, camera.up))),
      up(glm::cross(right, forward)),
      tangents(shape_of(frame_size) * std::tan(glm::radians(camera.fov) / 2)),
      size(frame_size),
      orthographic(camera.projection == scene::Projection::orthographic),
      near(camera.near) {
    const vec2 half = shape_of(size) * camera.height / 2.0F;
    // Swapping near and far reverses the depth.
    const mat4 projection =
        orthographic
            ? glm::orthoRH_ZO(-half.x, half.x, -half.y, half.y, camera.far, camera.near)
            : glm::perspectiveRH_ZO(glm::radians(camera.fov), shape_of(size).x, camera.far, camera.near);
    view_projection = projection * mat4(glm::transpose(glm::mat3(right, up, -forward)));
}

float reach_of(const scene::Camera& camera, Size size) {
    const float half_height = camera.projection == scene::Projection::orthographic
                                  ? camera.height / 2
                                  : camera.far * std::tan(glm::radians(camera.fov) / 2);
    return glm::length(vec3(shape_of(size) * half_height, camera.far));
}

Frustum::Frustum(const View& view, const ClipPlanes& region) {
    const auto add = [&](vec4 clip_plane) {
        const vec4 plane = clip_plane * view.view_projection;
        const float length = glm::length(vec3(plane));
        if (length > 0) planes_[count_++] = plane / length;
    };
    for (const vec4& side : {vec4(1, 0, 0, 1), vec4(-1, 0, 0, 1), vec4(0, 1, 0, 1), vec4(0, -1, 0, 1),
                             vec4(0, 0, 1, 0), vec4(0, 0, -1, 1)}) {
        add(side);
    }
    for (const vec4& plane : region) {
        if (plane != vec4(0, 0, 0, 1)) add(plane);
    }
}

std::uint32_t Frustum::planes_cutting(const scene::Box& box) const {
    const vec3 center = (box.min + box.max) / 2.0F;
    const vec3 half = (box.max - box.min) / 2.0F;
    std::uint32_t cutting = 0;
    for (std::uint32_t i = 0; i < count_; ++i) {
        const float distance = glm::dot(vec3(planes_[i]), center) + planes_[i].w;
        const float extent = glm::dot(glm::abs(vec3(planes_[i])), half);
        if (distance < -extent) return outside;
        if (distance < extent) cutting |= 1U << i;
    }
    return cutting;
}

}  // namespace acrender::render
