#include "core/render/scene_subject.hpp"

#include "core/render/frame_renderer.hpp"

namespace acrender::render {

namespace {

class SceneSubject : public Subject {
public:
    SceneSubject(std::string name, scene::Scene scene) : name_(std::move(name)), scene_(std::move(scene)) {}

    std::string name() const override { return name_; }

    std::vector<CheckpointInfo> checkpoints() const override {
        std::vector<CheckpointInfo> all;
        all.reserve(scene_.checkpoints.size());
        for (const scene::Checkpoint& each : scene_.checkpoints)
            all.push_back({each.name, {each.width, each.height}, each.blank});
        return all;
    }

    std::vector<std::string> renderers() const override {
        return {"offscreen views", "sky",     "terrain", "objects", "scenery", "cells",
                "particles",       "weather", "lines",   "transit", "ui"};
    }

    std::vector<std::string> features() const override { return feature_names(); }

    std::unique_ptr<Player> open(rhi::Device& device, const RenderOptions& options) const override {
        return std::make_unique<FrameRenderer>(device, scene_, options);
    }

private:
    std::string name_;
    scene::Scene scene_;
};

}  // namespace

std::unique_ptr<Subject> make_subject(std::string name, scene::Scene scene) {
    return std::make_unique<SceneSubject>(std::move(name), std::move(scene));
}

}  // namespace acrender::render
