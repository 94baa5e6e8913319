// Runs independent jobs on all cores.
#pragma once

#include <cstddef>
#include <functional>

namespace acrender::base {

// The cores that this process may use.
unsigned core_count();

// Calls job(0) to job(count - 1) on up to `threads` threads, the caller's among them. After a job
// throws, no more start, and the exception of the lowest index is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job,
                  unsigned threads = core_count());

}  // namespace acrender::base
