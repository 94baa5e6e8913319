#include "gates/report/run.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace acrender::gates {

std::string describe(const RunOptions& options) {
    const render::RenderOptions& render = options.render;
    std::string text = base::format("--msaa {} --sampling {}", render.samples,
                                    options.device.sampling == rhi::Sampling::native ? "native" : "portable");
    if (render.size) text += base::format(" --size {}x{}", render.size->width, render.size->height);
    if (render.day_group) text += base::format(" --day-group {}", *render.day_group);
    for (const std::string& feature : render.disabled) text += " --disable " + feature;
    return text;
}

std::string Check::title() const {
    return std::string(kind_names.at(static_cast<std::size_t>(kind))) +
           (backend.empty() ? "" : " " + backend);
}

bool Run::passed() const {
    return complete && problems.empty() && !(checks.empty() && checkpoints.empty()) &&
           std::all_of(checks.begin(), checks.end(), [](const Check& check) { return check.passed(); }) &&
           std::none_of(self_test.begin(), self_test.end(),
                        [](const FaultRecord& fault) { return fault.escaped(); });
}

void Run::sort() {
    std::stable_sort(checkpoints.begin(), checkpoints.end(),
                     [](const auto& a, const auto& b) { return a.index < b.index; });
    std::map<std::string_view, std::size_t> indices;
    for (const CheckpointRecord& checkpoint : checkpoints) indices[checkpoint.name] = checkpoint.index;
    const auto rank = [&](const std::string& name) {
        const auto found = indices.find(name);
        return found == indices.end() ? SIZE_MAX : found->second;
    };
    std::stable_sort(checks.begin(), checks.end(),
                     [&](const Check& a, const Check& b) { return rank(a.checkpoint) < rank(b.checkpoint); });
    for (FaultRecord& fault : self_test) {
        for (auto* names : {&fault.caught, &fault.missed}) {
            std::sort(names->begin(), names->end(),
                      [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
        }
    }
}

}  // namespace acrender::gates
