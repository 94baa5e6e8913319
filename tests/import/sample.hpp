// Writes small glTF files for tests, and reads back what the importer made of them.
#pragma once

#include <catch2/catch.hpp>
#include <map>

#include "core/import/gltf.hpp"
#include "tests/support/environment.hpp"

namespace acrender::test {

// It starts as one node that shows one triangle, accessor 0: (0, 0, 0), (1, 0, 0) and (0, 1, 0).
class Sample {
public:
    Sample();

    // The top-level properties, as JSON with single quotes for double.
    std::map<std::string, std::string> json;
    base::Bytes buffer;
    ScratchDir folder;

    // Each returns the position of what it added. `properties` go into the JSON object.
    std::size_t add_view(base::ByteView bytes, const std::string& properties = "");
    std::size_t add_accessor(const std::string& properties);
    template <class T>
    std::size_t add(const std::vector<T>& components, int width, const std::string& properties = "") {
        const int code = std::is_floating_point_v<T> ? 5126 : 5120 + (sizeof(T) & 6) + std::is_unsigned_v<T>;
        return add_packed(base::bytes_of(components), code, components.size() / width, width, properties);
    }
    std::size_t add_floats(const std::vector<float>& components, int width) { return add(components, width); }

    // Adds a one-texel PNG to the buffer, and returns its view.
    std::size_t add_png(std::uint8_t red);
    void set_primitive(const std::string& properties);

    // `uri` is the buffer's, where it has one.
    std::string text(const std::string& uri) const;
    base::Bytes glb() const;
    base::Path write(const base::Path& name = "sample.glb") const;
    scene::Scene import() const;  // and validate
    std::string refusal() const;

private:
    std::size_t append(const std::string& list, const std::string& properties);
    std::size_t add_packed(base::ByteView bytes, int code, std::size_t count, int width,
                           const std::string& properties);

    std::map<std::string, std::size_t> counts_;
};

// Uses most of what the importer reads.
void add_everything(Sample& sample);

// The vertex of each index.
std::vector<scene::Vertex> corners_of(const scene::Mesh& mesh);
scene::Contents contents_of(const scene::Scene& imported);

// The message of the bad-input error that `action` throws.
std::string refusal_of(const std::function<void()>& action);

// What `action` writes to standard error.
std::string warnings_of(const std::function<void()>& action);

template <int N>
void check_near(const glm::vec<N, float>& found, const glm::vec<N, float>& expected) {
    for (int axis = 0; axis < N; ++axis) {
        CAPTURE(axis);
        CHECK(found[axis] == Approx(expected[axis]).margin(1e-4));
    }
}

}  // namespace acrender::test
