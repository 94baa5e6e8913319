#include "gates/compare/pipeline.hpp"

#include <condition_variable>
#include <mutex>

#include "core/base/parallel.hpp"

namespace acrender::gates {

namespace {

// There are three jobs, each of which goes through the strips in order: reading one image, reading the
// other, and scanning. A thread prefers its own image and scans when it is ahead, which shares the
// work out evenly. Any thread can do any job, so one alone, or one that starts late, is no special case.
class Pipeline {
public:
    Pipeline(std::span<const std::uint32_t> strips, image::StripReader& expected, image::StripReader& actual,
             Scan& scan, std::size_t slots)
        : strips_(strips), readers_{&expected, &actual}, scan_(scan), slots_(slots) {}

    void work(std::size_t side) {
        std::unique_lock lock(mutex_);
        while (!failed_ && done_[scanning] < strips_.size()) {
            const std::size_t job = choose(side);
            if (job == no_job) {
                changed_.wait(lock);
                continue;
            }
            busy_[job] = true;
            const std::size_t index = done_[job];
            lock.unlock();
            try {
                run(job, index);
            } catch (...) {
                lock.lock();
                failed_ = true;
                changed_.notify_all();
                throw;
            }
            lock.lock();
            busy_[job] = false;
            ++done_[job];
            changed_.notify_all();
        }
    }

private:
    static constexpr std::size_t scanning = 2;
    static constexpr std::size_t no_job = 3;

    struct Slot {
        image::StripBuffer buffers[2];
        image::Strip strips[2];
    };

    bool ready(std::size_t job) const {
        const std::size_t limit = job == scanning ? std::min(done_[0], done_[1])
                                                  : std::min(strips_.size(), done_[scanning] + slots_.size());
        return !busy_[job] && done_[job] < limit;
    }

    std::size_t choose(std::size_t side) const {
        if (done_[side] > done_[1 - side] && ready(scanning)) return scanning;
        for (const std::size_t job : {side, scanning, 1 - side}) {
            if (ready(job)) return job;
        }
        return no_job;
    }

    void run(std::size_t job, std::size_t index) {
        Slot& slot = slots_[index % slots_.size()];
        if (job == scanning) {
            scan_.add(strips_[index], slot.strips[0], slot.strips[1]);
        } else {
            slot.strips[job] = readers_[job]->read(strips_[index], slot.buffers[job]);
        }
    }

    std::span<const std::uint32_t> strips_;
    image::StripReader* readers_[2];
    Scan& scan_;
    std::vector<Slot> slots_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t done_[3] = {};
    bool busy_[3] = {};
    bool failed_ = false;
};

}  // namespace

void scan_strips(std::span<const std::uint32_t> strips, image::StripReader& expected,
                 image::StripReader& actual, Scan& scan, unsigned threads) {
    // Starting a thread takes about as long as reading a few strips.
    const bool both = threads > 1 && strips.size() > 4;
    Pipeline pipeline(strips, expected, actual, scan, both ? 3 : 1);
    base::parallel_for(
        both ? 2 : 1, [&pipeline](std::size_t side) { pipeline.work(side); }, 2);
}

}  // namespace acrender::gates
