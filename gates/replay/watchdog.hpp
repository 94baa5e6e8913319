// Turns a hung device or a crashed driver into exit 3, with the checkpoint's name and the finished results.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>

namespace acrender::gates {

// Work on a device, for as long as this lives: "checkpoint 'dawn' on gl". It has the watchdog's time-out
// to itself. Without a Watchdog it does nothing.
class Activity {
public:
    explicit Activity(std::string text);
    Activity(const Activity&) = delete;
    Activity& operator=(const Activity&) = delete;
    ~Activity();

    const std::string text;
    const std::chrono::steady_clock::time_point start;
    const int thread;
};

// One at a time. On a time-out, a crash or a driver's call to exit(), it prints what happened, calls
// `salvage` on a thread of its own and ends the process with exit 3. On SIGINT and SIGTERM it salvages too.
class Watchdog {
public:
    using Salvage = std::function<void(const std::string& problem)>;

    explicit Watchdog(double timeout_seconds, Salvage salvage = {});
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog();

private:
    void watch() const;

    std::chrono::duration<double> timeout_;
    Salvage salvage_;
    std::thread thread_;
};

}  // namespace acrender::gates
