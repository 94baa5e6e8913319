#include "gates/perf/allocations.hpp"

#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <span>
#include <utility>
#include <vector>

namespace acrender::perf {

namespace {

struct Segment {
    std::uintptr_t start;
    std::uintptr_t size;
};

int add_segments(dl_phdr_info* image, std::size_t /*size*/, void* list) {
    for (const auto& header : std::span(image->dlpi_phdr, image->dlpi_phnum)) {
        if (header.p_type != PT_LOAD) continue;
        static_cast<std::vector<Segment>*>(list)->push_back(
            {image->dlpi_addr + header.p_vaddr, header.p_memsz});
    }
    return 0;
}

// Made before main(), so before any driver is loaded.
const std::vector<Segment> program_segments = [] {
    std::vector<Segment> segments;
    dl_iterate_phdr(add_segments, &segments);
    return segments;
}();

thread_local AllocationCounter* counter = nullptr;

bool is_program(const void* address) {
    return std::any_of(program_segments.begin(), program_segments.end(), [&](const Segment& segment) {
        return reinterpret_cast<std::uintptr_t>(address) - segment.start < segment.size;
    });
}

// Counts one call, and hides those that it makes in turn.
class Call {
public:
    explicit Call(const void* caller) : paused_(std::exchange(counter, nullptr)) {
        if (paused_ != nullptr && is_program(caller)) count_unless_for_driver();
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { counter = paused_; }

private:
    // Drivers also allocate through the C++ library, and through the program's copies of its templates.
    void count_unless_for_driver() const {
        const auto start = std::chrono::steady_clock::now();
        std::array<void*, 16> stack{};
        const int depth = backtrace(stack.data(), static_cast<int>(stack.size()));
        if (std::all_of(stack.begin(), stack.begin() + depth, is_program)) ++paused_->count;
        paused_->overhead += std::chrono::steady_clock::now() - start;
    }

    AllocationCounter* paused_;
};

void* allocate(std::size_t size, std::size_t alignment) {
    size = std::max<std::size_t>(size, 1);
    for (void* memory = nullptr;;) {
        if (alignment <= alignof(std::max_align_t)) {
            memory = std::malloc(size);
        } else if (posix_memalign(&memory, alignment, size) != 0) {
            memory = nullptr;
        }
        if (memory != nullptr) return memory;
        const std::new_handler handler = std::get_new_handler();
        if (handler == nullptr) throw std::bad_alloc();
        handler();
    }
}

template <class Allocate>
void* or_null(const void* caller, const Allocate& attempt) noexcept {
    const Call call(caller);
    try {
        return attempt();
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

}  // namespace

AllocationCounter::AllocationCounter() : outer_(std::exchange(counter, this)) {}
AllocationCounter::~AllocationCounter() { counter = outer_; }

bool AllocationCounter::sees(const void* address) {
    AllocationCounter trial;
    void* volatile plain = ::operator new(1);
    void* volatile array = ::operator new[](1);
    ::operator delete(plain);
    ::operator delete[](array);
    return *static_cast<volatile std::uint64_t*>(&trial.count) == 2 && is_program(address);
}

}  // namespace acrender::perf

// Weak, so that a program's own replacements win. Every form is here, because a sanitizer's forms do not
// pair with malloc and free, and each leads to the basic one as the standard's do.
using acrender::perf::allocate;
using acrender::perf::Call;
using acrender::perf::or_null;
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

[[gnu::weak]] void* operator new(size_t size) {
    const Call call(__builtin_return_address(0));
    return allocate(size, 1);
}
[[gnu::weak]] void* operator new(size_t size, align_val_t alignment) {
    const Call call(__builtin_return_address(0));
    return allocate(size, static_cast<size_t>(alignment));
}
[[gnu::weak]] void* operator new[](size_t size) {
    const Call call(__builtin_return_address(0));
    return operator new(size);
}
[[gnu::weak]] void* operator new[](size_t size, align_val_t alignment) {
    const Call call(__builtin_return_address(0));
    return operator new(size, alignment);
}
[[gnu::weak]] void* operator new(size_t size, const nothrow_t&) noexcept {
    return or_null(__builtin_return_address(0), [=] { return operator new(size); });
}
[[gnu::weak]] void* operator new(size_t size, align_val_t alignment, const nothrow_t&) noexcept {
    return or_null(__builtin_return_address(0), [=] { return operator new(size, alignment); });
}
[[gnu::weak]] void* operator new[](size_t size, const nothrow_t&) noexcept {
    return or_null(__builtin_return_address(0), [=] { return operator new[](size); });
}
[[gnu::weak]] void* operator new[](size_t size, align_val_t alignment, const nothrow_t&) noexcept {
    return or_null(__builtin_return_address(0), [=] { return operator new[](size, alignment); });
}

[[gnu::weak]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, align_val_t) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, size_t) noexcept { operator delete(memory); }
[[gnu::weak]] void operator delete(void* memory, const nothrow_t&) noexcept { operator delete(memory); }
[[gnu::weak]] void operator delete(void* memory, size_t, align_val_t alignment) noexcept {
    operator delete(memory, alignment);
}
[[gnu::weak]] void operator delete(void* memory, align_val_t alignment, const nothrow_t&) noexcept {
    operator delete(memory, alignment);
}
[[gnu::weak]] void operator delete[](void* memory) noexcept { operator delete(memory); }
[[gnu::weak]] void operator delete[](void* memory, size_t) noexcept { operator delete[](memory); }
[[gnu::weak]] void operator delete[](void* memory, const nothrow_t&) noexcept { operator delete[](memory); }
[[gnu::weak]] void operator delete[](void* memory, align_val_t alignment) noexcept {
    operator delete(memory, alignment);
}
[[gnu::weak]] void operator delete[](void* memory, size_t, align_val_t alignment) noexcept {
    operator delete[](memory, alignment);
}
[[gnu::weak]] void operator delete[](void* memory, align_val_t alignment, const nothrow_t&) noexcept {
    operator delete[](memory, alignment);
}
