// Draws one checkpoint and makes all of the gate's checks on it.
#pragma once

#include "gates/gate/baseline.hpp"
#include "gates/gate/device_thread.hpp"
#include "gates/gate/gate.hpp"
#include "gates/gate/rules.hpp"
#include "gates/report/output_folder.hpp"

namespace acrender::gates {

// What the checkpoints of a run share. Several are checked at once.
struct GateContext {
    const GateSettings& settings;
    const CompareOptions& limits;  // with the mask
    const Rules& rules;
    const Baseline* baseline;
    const DeviceThreads& devices;
    DeviceThread* biased_device;  // for the self-test
    OutputFolder& folder;
};

struct CheckpointVerdict {
    CheckpointRecord record = {};
    std::vector<Check> checks = {};
    std::vector<std::size_t> needed_rules = {};
    std::vector<FaultRecord> self_test = {};  // in the order of fault_names
};

// `checkpoint` must outlive the devices.
CheckpointVerdict check_checkpoint(const GateContext& context, const Checkpoint& checkpoint);

}  // namespace acrender::gates
