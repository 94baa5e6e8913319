// Collects a run's results from any thread, and keeps the finished ones on disk if the run breaks.
#pragma once

#include <chrono>
#include <functional>

#include "gates/report/output_folder.hpp"
#include "gates/report/run.hpp"

namespace acrender::gates {

class Recorder {
public:
    // Writes the files that present a run, other than its index.
    using Present = std::function<void(OutputFolder&, const Run&)>;

    Recorder(OutputFolder& folder, Run run, Present present = {});

    // Changes the run under a lock. Every few seconds it also saves the index, marked incomplete.
    void update(const std::function<void(Run&)>& change);

    // Runs `work` under a watchdog, then saves the run and returns it. If `work` throws, hangs or
    // crashes, what is finished is saved as an incomplete run.
    Run record(double timeout_seconds, const std::function<void()>& work);

private:
    void salvage(const std::string& problem);

    OutputFolder& folder_;
    Present present_;
    std::mutex mutex_;
    Run run_;
    std::chrono::steady_clock::time_point next_save_;
};

// Presents a run and writes its index last, so that an index always lists files that exist.
void publish(OutputFolder& folder, Run& run, const Recorder::Present& present);

}  // namespace acrender::gates
