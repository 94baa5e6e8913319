#include "core/image/simd.hpp"

#include <algorithm>
#include <atomic>

namespace acrender::image {

namespace {

std::atomic<unsigned> width_limit = 64;

unsigned widest_supported() {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
        return 16;
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") ? 64 : 32;
#else
    return 16;
#endif
}

}  // namespace

unsigned vector_bytes() { return std::min(widest_supported(), width_limit.load(std::memory_order_relaxed)); }

void limit_vector_bytes(unsigned limit) { width_limit = limit; }

}  // namespace acrender::image
