#include "gates/gate/device_thread.hpp"

#include "core/base/error.hpp"

namespace acrender::gates {

namespace {

rhi::Capabilities capabilities_of(DeviceThread& device) {
    return device.post([](Stage& stage) { return stage.device().capabilities(); }).get();
}

// Software drivers all run on the one CPU, whatever UUID each makes up.
bool same_device(const rhi::Capabilities& a, const rhi::Capabilities& b) {
    if (a.kind == rhi::DeviceKind::cpu || b.kind == rhi::DeviceKind::cpu) return a.kind == b.kind;
    if (!a.uuid.empty() && !b.uuid.empty()) return a.uuid == b.uuid;
    return a.device.find(b.device) != std::string::npos || b.device.find(a.device) != std::string::npos;
}

}  // namespace

DeviceThread::DeviceThread(const rhi::DeviceFactory& factory, std::string name,
                           const rhi::DeviceOptions& options)
    : backend(std::move(name)) {
    thread_ = std::thread([this, factory, options] {
        try {
            stage_.emplace(factory, backend, options);
        } catch (...) {
            failure_ = std::current_exception();
        }
        serve();
        stage_.reset();
    });
}

DeviceThread::~DeviceThread() {
    {
        const std::lock_guard guard(mutex_);
        closing_ = true;
    }
    wake_.notify_one();
    thread_.join();
}

void DeviceThread::enqueue(std::function<void()> job) {
    {
        const std::lock_guard guard(mutex_);
        jobs_.push_back(std::move(job));
    }
    wake_.notify_one();
}

void DeviceThread::serve() {
    for (;;) {
        std::unique_lock lock(mutex_);
        wake_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
        if (closing_) return;
        const std::function<void()> job = std::move(jobs_.front());
        jobs_.pop_front();
        lock.unlock();
        job();
    }
}

DeviceThreads open_devices(const rhi::DeviceFactory& factory, const std::vector<std::string>& backends,
                           const rhi::DeviceOptions& options) {
    DeviceThreads devices;
    rhi::DeviceOptions own = options;
    for (const std::string& backend : backends) {
        devices.push_back(std::make_unique<DeviceThread>(factory, backend, own));
        own.device.clear();  // an index or a name belongs to the first backend's list
    }
    return devices;
}

void match_devices(DeviceThreads& devices, const rhi::DeviceFactory& factory,
                   const rhi::DeviceOptions& options) {
    const rhi::Capabilities first = capabilities_of(*devices.at(0));
    for (std::size_t i = 1; i < devices.size(); ++i) {
        if (same_device(first, capabilities_of(*devices[i]))) continue;
        const std::string backend = devices[i]->backend;
        rhi::DeviceOptions own = options;
        own.device = first.kind == rhi::DeviceKind::cpu ? first.device.substr(0, first.device.find(' '))
                     : first.uuid.empty()               ? first.device
                                                        : first.uuid;
        devices[i].reset();
        devices[i] = std::make_unique<DeviceThread>(factory, backend, own);
        try {
            const rhi::Capabilities other = capabilities_of(*devices[i]);
            if (!same_device(first, other)) base::fail_unsupported("it opened {} instead.", other.device);
        } catch (const base::Error& error) {
            throw base::Error(error.code(),
                              base::format("{} cannot use {}, on which {} runs. Pick a device that both have "
                                           "with --device, or one --backend. The cause: {}",
                                           backend, first.device, devices[0]->backend, error.what()));
        }
    }
}

}  // namespace acrender::gates
