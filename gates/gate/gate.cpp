#include "gates/gate/gate.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "gates/gate/bisect.hpp"
#include "gates/gate/checks.hpp"
#include "gates/gate/leftovers.hpp"
#include "gates/replay/recorder.hpp"
#include "gates/report/reports.hpp"

namespace acrender::gates {

namespace {

void check_settings(const GateSettings& settings) {
    if (settings.backends.empty() || (settings.backends.size() == 1 && settings.expected.empty())) {
        base::fail_input(
            "with one backend and no --expected there is nothing to compare. Name a baseline, or both "
            "backends.");
    }
    if (!settings.expected.empty() &&
        (lies_in(settings.out, settings.expected) || lies_in(settings.expected, settings.out))) {
        base::fail_input(
            "--out {} and --expected {} overlap, and only `approve` may write to a baseline. Choose separate "
            "folders.",
            settings.out, settings.expected);
    }
}

// Enough checkpoints at once to keep the devices busy while others are compared, within about a gibibyte.
unsigned job_count(const Plan& plan, const GateSettings& settings) {
    constexpr std::uint64_t bytes_per_pixel = 48;
    std::uint64_t most = 1;
    for (const Checkpoint& checkpoint : plan.checkpoints) {
        const render::Size size = settings.draw.options.render.size.value_or(checkpoint.info.size);
        most = std::max(most, std::uint64_t{size.width} * size.height * bytes_per_pixel);
    }
    return static_cast<unsigned>(
        std::clamp<std::uint64_t>((std::uint64_t{1} << 30) / most, 1, base::core_count() + 1));
}

class Gate {
public:
    Gate(const SubjectSource& source, const rhi::DeviceFactory& factory, const GateSettings& settings,
         OutputFolder& folder, Recorder& recorder)
        : source_(source),
          factory_(factory),
          settings_(settings),
          folder_(folder),
          recorder_(recorder),
          limits_(settings.limits) {}

    void run() {
        read_inputs();
        devices_ = open_devices(factory_, settings_.backends, settings_.draw.options.device);
        plan_ = std::make_unique<Plan>(source_, settings_.draw);
        folder_.add_inputs(plan_->loaded.inputs);
        for (const Checkpoint& checkpoint : plan_->checkpoints) {
            for (const std::string& backend : settings_.backends)
                folder_.check(base::format("{}/{}.png", backend, checkpoint.stem));
        }
        const std::vector<DeviceRecord> records = load_devices();
        if (settings_.planted) check_planted(*settings_.planted);
        folder_.open();
        recorder_.update([&](Run& run) { begin(run, records); });

        const GateContext context = {
            settings_, limits_, rules_, baseline_.get(), devices_, biased_device_.get(), folder_};
        const std::vector<Checkpoint>& checkpoints = plan_->checkpoints;
        base::ProgressBar progress("gate", checkpoints.size());
        const auto job = [&](std::size_t i) {
            CheckpointVerdict verdict = check_checkpoint(context, checkpoints[i]);
            recorder_.update([&](Run& run) { add(run, verdict); });
            progress.advance();
        };
        base::parallel_for(checkpoints.size(), job, job_count(*plan_, settings_));
        bisect_failures();
        for (DeviceThread* device : all_devices()) device->post([](Stage& stage) { stage.finish(); }).get();
    }

private:
    void read_inputs() {
        if (!settings_.mask.empty()) limits_.mask = read_mask(settings_.mask);
        if (!settings_.rules.empty()) rules_ = read_rules(settings_.rules, source_.allowed_dirs);
        if (!settings_.expected.empty()) baseline_ = std::make_unique<Baseline>(settings_.expected);
        folder_.add_inputs(rules_.masks);
    }

    std::vector<DeviceThread*> all_devices() const {
        std::vector<DeviceThread*> all;
        for (const auto& device : devices_) all.push_back(device.get());
        if (biased_device_) all.push_back(biased_device_.get());
        return all;
    }

    std::vector<DeviceRecord> load_devices() {
        const RunOptions& options = settings_.draw.options;
        match_devices(devices_, factory_, options.device);
        if (settings_.self_test) {
            rhi::DeviceOptions biased = options.device;
            biased.mip_bias = planted_mip_bias;
            biased_device_ = std::make_unique<DeviceThread>(factory_, settings_.backends[0], biased);
        }
        std::vector<std::future<DeviceRecord>> loads;
        for (DeviceThread* device : all_devices()) {
            loads.push_back(
                device->post([subject = plan_->loaded.subject.get(), render = options.render](Stage& stage) {
                    stage.load(*subject, render);
                    return stage.record();
                }));
        }
        std::vector<DeviceRecord> records(loads.size());
        std::transform(loads.begin(), loads.end(), records.begin(), [](auto& load) { return load.get(); });
        records.resize(devices_.size());
        return records;
    }

    // A fault that never happens would pass for one that the gate has missed.
    void check_planted(const Fault& fault) const {
        for (const Checkpoint& checkpoint : plan_->checkpoints) {
            const auto task = [fault, at = &checkpoint](Stage& stage) {
                return takes_effect(stage, *at, fault);
            };
            if (devices_.back()->post(task).get()) return;
        }
        base::fail_input(
            "--plant {}: no selected checkpoint has a draw that this changes. Name another draw or fault; "
            "draws "
            "count from 0.",
            fault.text());
    }

    std::vector<base::Path> masks() const {
        std::vector<base::Path> files = rules_.masks;
        if (!settings_.mask.empty()) files.push_back(settings_.mask);
        return files;
    }

    // Shards agree on all that decides a verdict.
    std::string plan_key(const Run& run) const {
        std::string text =
            base::format("{} {} {} {} {} {} {} {}", plan_->key, limits_.tolerance, limits_.max_fraction,
                         limits_.max_cluster.value_or(0), settings_.mask.filename(),
                         settings_.expected.empty(), settings_.always_repeat, run.planted);
        for (const Rect& rect : limits_.ignore)
            text += base::format(" {},{},{},{}", rect.x, rect.y, rect.width, rect.height);
        for (const std::string& backend : settings_.backends) text += " " + backend;
        text += hash_of_files(masks());
        if (baseline_) {
            for (const auto& [name, entry] : baseline_->entries()) text += entry.file_hash;
        }
        for (const RuleRecord& rule : run.rules) text += '\0' + rule.scope + '\0' + rule.effect;
        return file_hash(base::bytes_of(text));
    }

    void begin(Run& run, const std::vector<DeviceRecord>& devices) const {
        std::vector<std::string> names;
        for (const render::CheckpointInfo& info : plan_->loaded.subject->checkpoints())
            names.push_back(info.name);
        run.devices = devices;
        run.renderers = plan_->loaded.subject->renderers();
        for (const Rule& rule : rules_.rules) {
            const bool fits = std::any_of(names.begin(), names.end(),
                                          [&](const auto& name) { return matches(rule.checkpoint, name); });
            run.rules.emplace_back(rule.record()).use = fits ? RuleUse::untested : RuleUse::unmatched;
        }
        for (std::size_t i = 0; settings_.self_test && i < fault_names.size(); ++i)
            run.self_test.push_back({.fault = std::string(fault_names[i])});
        run.plan = plan_key(run);
        if (!baseline_) run.notes.emplace_back("no baseline was checked; --expected names one.");
        if (devices.size() == 1)
            run.notes.push_back(
                base::format("only {} was drawn, so there is no differential check.", devices[0].backend));
        if (baseline_ && run.shard.index == 1)
            check_leftovers(run, *baseline_, names, settings_.draw.selection.globs, masks());
    }

    static void add(Run& run, CheckpointVerdict& verdict) {
        run.checkpoints.push_back(std::move(verdict.record));
        for (Check& check : verdict.checks) {
            for (const std::size_t rule : check.rules)
                run.rules[rule].use = std::max(run.rules[rule].use, RuleUse::unneeded);
            run.checks.push_back(std::move(check));
        }
        for (const std::size_t rule : verdict.needed_rules) run.rules[rule].use = RuleUse::needed;
        for (std::size_t i = 0; i < verdict.self_test.size(); ++i) {
            for (const std::string& name : verdict.self_test[i].caught)
                run.self_test[i].caught.push_back(name);
            for (const std::string& name : verdict.self_test[i].missed)
                run.self_test[i].missed.push_back(name);
        }
    }

    void bisect_failures() {
        std::vector<Check> chosen;
        recorder_.update([&](Run& run) {
            run.sort();
            for (const Check& check : run.checks) {
                if (check.kind == CheckKind::differential && !check.passed() &&
                    chosen.size() < settings_.bisections)
                    chosen.push_back(check);
            }
        });
        for (const Check& failed : chosen) {
            const auto checkpoint =
                std::find_if(plan_->checkpoints.begin(), plan_->checkpoints.end(),
                             [&](const auto& item) { return item.info.name == failed.checkpoint; });
            const auto second = std::find_if(devices_.begin() + 1, devices_.end(), [&](const auto& device) {
                return failed.backend.ends_with("/" + device->backend);
            });
            const std::optional<Bisection> found =
                bisect(*devices_[0], **second, *checkpoint, rules_.limits(limits_, failed.rules),
                       second + 1 == devices_.end() ? settings_.planted : std::nullopt);
            recorder_.update([&](Run& run) {
                for (Check& check : run.checks) {
                    if (check.checkpoint != failed.checkpoint || check.title() != failed.title()) continue;
                    check.bisection = found;
                    if (!found)
                        check.notes.emplace_back(
                            "the bisect found no pass that differs; the cause may be noise, or the batching "
                            "of draws, which a bisect turns off");
                }
            });
        }
    }

    const SubjectSource& source_;
    const rhi::DeviceFactory& factory_;
    const GateSettings& settings_;
    OutputFolder& folder_;
    Recorder& recorder_;
    CompareOptions limits_;
    Rules rules_;
    std::unique_ptr<Baseline> baseline_;
    // The devices' players use the plan's subject, so it is destroyed after them.
    std::unique_ptr<Plan> plan_;
    DeviceThreads devices_;
    std::unique_ptr<DeviceThread> biased_device_;
};

}  // namespace

Run gate(const SubjectSource& source, const rhi::DeviceFactory& factory, const GateSettings& settings) {
    std::vector<base::Path> inputs = source.inputs;
    inputs.insert(inputs.end(), {settings.mask, settings.rules});
    OutputFolder folder(settings.out, inputs);
    check_settings(settings);
    check_reports(folder);
    Recorder recorder(folder,
                      {.command = "gate",
                       .scene = source.name,
                       .options = settings.draw.options,
                       .shard = settings.draw.selection.shard,
                       .expected = settings.expected,
                       .planted = settings.planted ? settings.planted->text() : ""},
                      write_reports);
    return recorder.record(settings.draw.timeout_seconds,
                           [&] { Gate(source, factory, settings, folder, recorder).run(); });
}

}  // namespace acrender::gates
