// Finds out whether a backend works on this machine, by drawing with it.
#pragma once

#include <optional>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/rhi/device.hpp"

namespace acrender::gates {

using DeviceLister = std::function<std::vector<rhi::Capabilities>(std::string_view backend)>;

struct BackendProbe {
    std::string name = {};
    base::ExitCode code = base::ExitCode::passed;  // else unsupported, or run_broke if drawing broke
    std::vector<std::string> support_failures = {};
    std::vector<rhi::Capabilities> devices = {};
    std::optional<std::size_t> selected = {};  // the device that was opened
};

// Lists the devices, opens the one that `options` picks, draws a textured triangle and checks every pixel.
BackendProbe probe_backend(std::string_view backend, const rhi::DeviceOptions& options,
                           const DeviceLister& list, const rhi::DeviceFactory& open);

// `error` is the message that ended the command, if one did.
base::Json probe_json(std::span<const BackendProbe> probes, std::string_view error = {});
std::string describe_probe(const BackendProbe& probe);

}  // namespace acrender::gates
