// The small value types of the scene model.
//
// Space is glTF's: right-handed, y up, in metres. Angles are in degrees and times in seconds.
#pragma once

#include <cstdint>
#include <functional>
#include <glm/mat4x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <memory>

#include "core/base/bytes.hpp"

namespace acrender::scene {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using Transform = glm::mat4x3;  // three axes and a position

// Linear light; it may exceed 1.
using Rgb = vec3;
using Rgba = vec4;  // with straight alpha

struct Box {
    vec3 min = {0, 0, 0};
    vec3 max = {0, 0, 0};
};

// A position in the scene's list of T, or nothing.
template <class T>
struct Ref {
    static constexpr std::uint32_t none = 0xffffffff;
    std::uint32_t index = none;

    explicit operator bool() const { return index != none; }
    bool operator==(const Ref&) const = default;
};

// A large value that is either in memory or read from the scene file, checked, each time it is needed.
// Any thread may load it. A damaged file is exit 2.
template <class T>
class Lazy {
public:
    using Loader = std::function<std::shared_ptr<const T>()>;

    Lazy() = default;
    Lazy(T value) : loader_([held = std::make_shared<const T>(std::move(value))] { return held; }) {}
    explicit Lazy(Loader loader) : loader_(std::move(loader)) {}

    std::shared_ptr<const T> load() const { return loader_ ? loader_() : std::make_shared<const T>(); }

private:
    Loader loader_;
};

using Blob = Lazy<base::Bytes>;

}  // namespace acrender::scene
