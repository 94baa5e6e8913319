// A stage on a thread of its own, so that backends draw side by side.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>

#include "gates/replay/stage.hpp"

namespace acrender::gates {

class DeviceThread {
public:
    // Returns at once, while the device opens.
    DeviceThread(const rhi::DeviceFactory& factory, std::string backend, const rhi::DeviceOptions& options);
    DeviceThread(const DeviceThread&) = delete;
    DeviceThread& operator=(const DeviceThread&) = delete;
    // Drops the tasks that have not started.
    ~DeviceThread();

    // Tasks run in order. Once the opening or a task has thrown, every later task gives that error.
    // A task may outlive its caller's frame, so it copies what it needs.
    template <class Task>
    auto post(Task task) {
        using Result = std::invoke_result_t<Task&, Stage&>;
        auto job = std::make_shared<std::packaged_task<Result()>>([this, task = std::move(task)]() mutable {
            if (failure_) std::rethrow_exception(failure_);
            try {
                return task(*stage_);
            } catch (...) {
                failure_ = std::current_exception();
                throw;
            }
        });
        std::future<Result> result = job->get_future();
        enqueue([job] { (*job)(); });
        return result;
    }

    const std::string backend;

private:
    void enqueue(std::function<void()> job);
    void serve();

    std::optional<Stage> stage_;
    std::exception_ptr failure_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<std::function<void()>> jobs_;
    bool closing_ = false;
    std::thread thread_;
};

using DeviceThreads = std::vector<std::unique_ptr<DeviceThread>>;

// Opens each backend. Call match_devices() before drawing.
DeviceThreads open_devices(const rhi::DeviceFactory& factory, const std::vector<std::string>& backends,
                           const rhi::DeviceOptions& options);

// Moves the later backends to the first one's physical device. Exit 4 if one cannot use it.
void match_devices(DeviceThreads& devices, const rhi::DeviceFactory& factory,
                   const rhi::DeviceOptions& options);

}  // namespace acrender::gates
