#include "gates/replay/recorder.hpp"

#include "core/base/error.hpp"
#include "gates/replay/watchdog.hpp"
#include "gates/report/run_json.hpp"

namespace acrender::gates {

namespace {

using Clock = std::chrono::steady_clock;
constexpr Clock::duration save_interval = std::chrono::seconds(2);

void save_index(OutputFolder& folder, Run& run) {
    folder.check(run.index_file());
    folder.open();
    run.sort();
    run.files = folder.files();
    write_run(folder.path(), run);
}

}  // namespace

void publish(OutputFolder& folder, Run& run, const Recorder::Present& present) {
    run.sort();
    if (present) present(folder, run);
    save_index(folder, run);
    // Threads of a broken run may still be writing files.
    if (run.complete) folder.drop_journal();
}

Recorder::Recorder(OutputFolder& folder, Run run, Present present)
    : folder_(folder),
      present_(std::move(present)),
      run_(std::move(run)),
      next_save_(Clock::now() + save_interval) {}

void Recorder::update(const std::function<void(Run&)>& change) {
    const std::lock_guard guard(mutex_);
    change(run_);
    const Clock::time_point now = Clock::now();
    if (now < next_save_ || run_.checkpoints.empty()) return;
    save_index(folder_, run_);
    next_save_ = now + std::max(save_interval, (Clock::now() - now) * 50);
}

void Recorder::salvage(const std::string& problem) {
    const std::lock_guard guard(mutex_);
    if (run_.devices.empty()) return;
    run_.problems.push_back(problem);
    // The index comes first as well, because presenting is more likely to fail in a damaged process.
    save_index(folder_, run_);
    publish(folder_, run_, present_);
}

Run Recorder::record(double timeout_seconds, const std::function<void()>& work) {
    folder_.check(run_.index_file());
    try {
        const Watchdog watchdog(timeout_seconds, [this](const std::string& problem) { salvage(problem); });
        work();
    } catch (const std::exception& error) {
        const auto* known = dynamic_cast<const base::Error*>(&error);
        const bool broke = known == nullptr || known->code() == base::ExitCode::run_broke;
        try {
            if (broke || !run_.checkpoints.empty()) salvage(error.what());
        } catch (const std::exception& second) {
            base::warn(base::format("the finished results could not be saved: {}", second.what()));
        }
        throw;
    }
    run_.complete = true;
    publish(folder_, run_, present_);
    return std::move(run_);
}

}  // namespace acrender::gates
