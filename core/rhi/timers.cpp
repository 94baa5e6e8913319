#include "core/rhi/timers.hpp"

#include <algorithm>

namespace acrender::rhi {

void ticks_to_nanoseconds(std::span<std::uint64_t> values, std::uint32_t bits, double nanoseconds_per_tick) {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - std::min(bits, 64U));
    const std::uint64_t start = values[0];
    for (std::uint64_t& value : values) {
        const std::uint64_t ticks = (value - start) & mask;
        value = ticks > mask / 2
                    ? 0
                    : static_cast<std::uint64_t>(static_cast<double>(ticks) * nanoseconds_per_tick);
    }
}

Timers::Timers(Backend& backend, bool enabled) : backend_(backend), enabled_(enabled) {
    if (enabled_) retired_.reserve(max_timestamps);
}

void Timers::begin_frame(std::uint64_t serial) {
    spans_ = &frames_[serial % frames_in_flight];
    spans_->clear();
    open_.clear();
    untimed_ = 0;
    next_timestamp_ = 0;
    begin("frame");
}

void Timers::begin(std::string_view name) {
    if (!enabled_) return;
    if (open_.size() > depth_ || 2 * spans_->size() == max_timestamps) {
        ++untimed_;
        return;
    }
    spans_->push_back({name, static_cast<std::uint32_t>(open_.size()), next_timestamp_, next_timestamp_});
    open_.push_back(spans_->size() - 1);
    backend_.write_timestamp(next_timestamp_++);
}

void Timers::end() {
    if (untimed_ > 0) {
        --untimed_;
    } else if (!open_.empty()) {
        (*spans_)[open_.back()].end = next_timestamp_;
        open_.pop_back();
        backend_.write_timestamp(next_timestamp_++);
    }
}

void Timers::retire(std::uint64_t serial) {
    const std::vector<Span>& spans = frames_[serial % frames_in_flight];
    if (spans.empty()) return;
    std::array<std::uint64_t, max_timestamps> stamps;
    backend_.read_timestamps(serial, {stamps.data(), spans.front().end + std::size_t{1}});
    const auto between = [&](std::uint32_t from, std::uint32_t to) {
        return static_cast<double>(std::max(stamps[to], stamps[from]) - stamps[from]) * 1e-6;
    };
    for (const Span& span : spans) {
        retired_.push_back(
            {serial, span.name, span.depth, between(0, span.begin), between(span.begin, span.end)});
    }
}

void Timers::take(std::vector<GpuTime>& times) {
    times.insert(times.end(), retired_.begin(), retired_.end());
    retired_.clear();
}

}  // namespace acrender::rhi
