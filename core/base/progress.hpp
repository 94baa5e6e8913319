// A progress bar on standard error. It draws nothing unless that is a terminal.
#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace acrender::base {

// The bar is erased when it is destroyed, so print results after that.
class ProgressBar {
public:
    ProgressBar(std::string label, std::size_t total);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    // Counts one finished item. Any thread may call it.
    void advance();

private:
    void draw();

    std::string label_;
    std::size_t total_;
    std::size_t done_ = 0;
    bool visible_;
    std::chrono::steady_clock::time_point drawn_;
    std::mutex mutex_;
};

}  // namespace acrender::base
