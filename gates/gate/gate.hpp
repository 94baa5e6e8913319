// The gate: draws a subject on each backend and holds it to the other backend, the baseline and itself.
#pragma once

#include "gates/compare/compare.hpp"
#include "gates/gate/faults.hpp"
#include "gates/replay/replay.hpp"

namespace acrender::gates {

inline constexpr std::uint64_t gate_max_cluster = 64;
inline constexpr double msaa_max_fraction = 0.01;

struct GateSettings {
    DrawSettings draw = {};
    std::vector<std::string> backends = {"vk", "gl"};
    base::Path out = {};
    base::Path expected = {};  // empty for no baseline
    base::Path rules = {};
    base::Path mask = {};
    CompareOptions limits = {.max_cluster = gate_max_cluster};
    bool always_repeat = true;  // otherwise only a checkpoint that has failed is drawn again
    std::uint32_t bisections = 3;
    bool self_test = false;
    std::optional<Fault> planted = {};  // in the last backend
};

// Writes the images and the reports, and returns what they say.
Run gate(const SubjectSource& source, const rhi::DeviceFactory& factory, const GateSettings& settings);

}  // namespace acrender::gates
