// Finds the first pass, and the draw in it, after which two backends differ beyond the limits.
#pragma once

#include "gates/compare/compare.hpp"
#include "gates/gate/device_thread.hpp"
#include "gates/gate/faults.hpp"

namespace acrender::gates {

// `planted` is a fault of the second backend. Gives nothing if the backends agree when drawn again.
// `checkpoint` must outlive both devices.
std::optional<Bisection> bisect(DeviceThread& first, DeviceThread& second, const Checkpoint& checkpoint,
                                const CompareOptions& limits, const std::optional<Fault>& planted);

}  // namespace acrender::gates
