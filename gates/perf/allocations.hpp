// Counts the program's own heap allocations. Linking this replaces operator new, unless the program has
// a replacement already.
#pragma once

#include <chrono>
#include <cstdint>

namespace acrender::perf {

// Counts this thread's calls to operator new while it lives. Calls from libraries that were loaded after
// the program started, as drivers and layers are, do not count.
class AllocationCounter {
public:
    AllocationCounter();
    AllocationCounter(const AllocationCounter&) = delete;
    AllocationCounter& operator=(const AllocationCounter&) = delete;
    ~AllocationCounter();

    // Whether the allocations of the executable or library that holds `address` would be counted.
    static bool sees(const void* address);

    std::uint64_t count = 0;
    std::chrono::nanoseconds overhead = {};  // the time that counting took

private:
    AllocationCounter* outer_;
};

}  // namespace acrender::perf
