// A small scene that sets every field of the model, and ways to compare scenes.
#pragma once

#include <catch2/catch.hpp>

#include "core/image/png.hpp"
#include "core/import/load.hpp"
#include "core/import/unpack.hpp"
#include "core/scene/file.hpp"
#include "tests/support/environment.hpp"

namespace acrender::test {

// Writes it and its images into `folder`, and gives its path.
inline base::Path write_sample(const base::Path& folder) {
    for (const int step : {3, 7}) {
        image::Image picture{8, 8, base::Bytes(256, 255)};
        for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
            if (i % 4 != 3) picture.pixels[i] = static_cast<std::uint8_t>(i * i * step / 5);
        }
        image::write_png(folder / (step == 3 ? "a.png" : "b.png"), picture);
    }
    base::write_file(folder / "everything.json", read_text(source_dir() / "tests/scene/everything.json"));
    return folder / "everything.json";
}

inline const scene::Scene& sample() {
    static const scene::Scene scene = importer::load_scene(write_sample(ScratchDir().path()));
    return scene;
}

inline base::Bytes baked(const scene::Scene& scene) {
    const ScratchDir folder;
    scene::write_scene_file(scene, folder / "scene.bin");
    return base::read_file(folder / "scene.bin");
}

inline std::string unpacked_text(const scene::Scene& scene) {
    return read_text(importer::unpack(scene, ScratchDir().path()));
}

// The message of the bad input that `action` must report.
inline std::string refusal(const std::function<void()>& action) {
    const base::Error error = error_of(action);
    CHECK(error.code() == base::ExitCode::bad_input);
    return error.what();
}

}  // namespace acrender::test
