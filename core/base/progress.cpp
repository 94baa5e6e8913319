#include "core/base/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "core/base/text.hpp"

namespace acrender::base {

ProgressBar::ProgressBar(std::string label, std::size_t total)
    : label_(std::move(label)), total_(total), visible_(total > 0 && isatty(STDERR_FILENO) != 0) {
    if (visible_) draw();
}

ProgressBar::~ProgressBar() {
    if (visible_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::advance() {
    if (!visible_) return;
    const std::lock_guard lock(mutex_);
    done_ = std::min(done_ + 1, total_);
    if (std::chrono::steady_clock::now() - drawn_ >= std::chrono::milliseconds(50)) draw();
}

void ProgressBar::draw() {
    constexpr std::size_t width = 30;
    std::string bar(done_ * width / total_, '#');
    bar.resize(width, '-');
    std::fputs(base::format("\r{} [{}] {}/{}\x1b[K", without_controls(label_), bar, done_, total_).c_str(),
               stderr);
    drawn_ = std::chrono::steady_clock::now();
}

}  // namespace acrender::base
