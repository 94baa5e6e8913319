// A forward renderer of a few lit, textured things on a table, from two cameras.
#pragma once

#include <acrender/core/render/subject.hpp>

class StillLife : public acrender::render::Subject {
public:
    std::string name() const override { return "still-life"; }
    std::vector<acrender::render::CheckpointInfo> checkpoints() const override;
    std::vector<std::string> renderers() const override { return {"things"}; }
    std::unique_ptr<acrender::render::Player> open(
        acrender::rhi::Device& device, const acrender::render::RenderOptions& options) const override;
};
