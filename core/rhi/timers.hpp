// Pairs up a frame's timestamps, and turns them into times when the frame retires.
#pragma once

#include "core/rhi/backend.hpp"

namespace acrender::rhi {

// For backends: turns readings of a counter that wraps at `bits` into nanoseconds since the first.
void ticks_to_nanoseconds(std::span<std::uint64_t> values, std::uint32_t bits, double nanoseconds_per_tick);

class Timers {
public:
    Timers(Backend& backend, bool enabled);

    void set_depth(std::uint32_t depth) { depth_ = depth; }
    void begin_frame(std::uint64_t serial);
    // Spans nest. One that is too deep, or finds no timestamps left, goes untimed.
    void begin(std::string_view name);
    void end();

    void retire(std::uint64_t serial);
    void take(std::vector<GpuTime>& times);

private:
    struct Span {
        std::string_view name;
        std::uint32_t depth;
        std::uint32_t begin;
        std::uint32_t end;
    };

    Backend& backend_;
    bool enabled_;
    std::uint32_t depth_ = max_timestamps;
    std::array<std::vector<Span>, frames_in_flight> frames_;
    std::vector<Span>* spans_ = nullptr;  // of the open frame
    std::vector<std::size_t> open_;       // positions in spans_
    std::uint32_t untimed_ = 0;           // open spans beyond those
    std::uint32_t next_timestamp_ = 0;
    std::vector<GpuTime> retired_;
};

}  // namespace acrender::rhi
