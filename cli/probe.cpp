// The probe command, and the report that every command leaves on exit 4.
#include "gates/probe/probe.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "backends/registry.hpp"
#include "cli/commands.hpp"
#include "gates/report/result_files.hpp"

namespace acrender::cli {

namespace {

constexpr const char* report_name = "graphical-capabilities.json";

struct Probing {
    std::vector<std::string_view> backends;
    rhi::DeviceOptions device;
    base::Path json;
    std::vector<gates::BackendProbe> probes;  // once the command has run
};

// A backend that has just refused a device is reported with that refusal, not with its default device.
std::vector<gates::BackendProbe> probe_every_backend() {
    const auto open = [](std::string_view backend, const rhi::DeviceOptions& options) {
        if (const auto refusal = backends::last_refusal(backend)) base::fail_unsupported("{}", *refusal);
        return backends::open_device(backend, options);
    };
    std::vector<gates::BackendProbe> probes;
    probes.reserve(backends::names.size());
    for (const std::string_view name : backends::names)
        probes.push_back(gates::probe_backend(name, {}, backends::list_devices, open));
    return probes;
}

base::ExitCode run_probe(Probing& probing) {
    gates::check_result_path(probing.json, gates::ResultKind::probe);
    gates::drop_earlier_result(probing.json, gates::ResultKind::probe);
    base::ExitCode code = base::ExitCode::passed;
    std::string error;
    for (const std::string_view name : backends::names) {
        if (!probing.backends.empty() &&
            std::count(probing.backends.begin(), probing.backends.end(), name) == 0)
            continue;
        const auto& probe = probing.probes.emplace_back(
            gates::probe_backend(name, probing.device, backends::list_devices, backends::open_device));
        base::print_line(gates::describe_probe(probe));
        code = std::max(code, probe.code);
        for (const std::string& failure : probe.support_failures)
            error += base::format("{}{}: {}", error.empty() ? "" : "\n", name, failure);
    }
    if (!probing.json.empty()) base::write_json(probing.json, gates::probe_json(probing.probes, error));
    if (code == base::ExitCode::passed) return code;
    throw base::Error(code, error);
}

}  // namespace

void add_probe(Program& program) {
    Command& command = program.command("probe", "List the devices, and test each backend by drawing with it",
                                       "acrender probe --backend vk --json probe.json");
    auto& probing = command.state<Probing>();
    const auto add_backend = [&probing](const std::string& name) {
        probing.backends.push_back(backends::canonical_name(name));
    };
    command.option("--backend", "B", add_backend, "An API to test: vk, vulkan or gl")
        .repeatable()
        .env("ACDREAM_RENDER_BACKEND")
        .shows_default("both");
    command.option("--device", "INDEX|NAME", probing.device.device, "The device to draw with")
        .env("ACDREAM_VULKAN_DEVICE");
    command.flag("--validate", probing.device.validate,
                 "Turn on the driver's validation; any message breaks the run");
    command.option("--json", "FILE", probing.json, "Also write the findings as JSON");
    command.on_misuse = [&probing] { gates::drop_earlier_result(probing.json, gates::ResultKind::probe); };
    command.action = [&probing] { return run_probe(probing); };
    program.on_unsupported = [&probing](std::string_view error) {
        gates::check_result_path(report_name, gates::ResultKind::probe);
        base::write_json(
            report_name,
            gates::probe_json(probing.probes.empty() ? probe_every_backend() : probing.probes, error));
    };
}

}  // namespace acrender::cli
