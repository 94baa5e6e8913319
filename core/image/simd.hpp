// Chooses, at run time, how wide the vector code is.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

// The instruction sets that go with 32-byte and 64-byte vectors.
#ifdef __x86_64__
#define ACRENDER_TARGET_32 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define ACRENDER_TARGET_64 __attribute__((target("avx512f,avx512bw,avx512vl,bmi,bmi2,popcnt")))
#define ACRENDER_FOR_WIDTH(name)                             \
    (acrender::image::vector_bytes() == 64   ? width64::name \
     : acrender::image::vector_bytes() == 32 ? width32::name \
                                             : width16::name)
#else
#define ACRENDER_FOR_WIDTH(name) width16::name
#endif

namespace acrender::image {

static_assert(std::endian::native == std::endian::little);

// 16 (SSE2 or NEON), 32 (AVX2) or 64 (AVX-512): the widest that the processor and the limit allow.
unsigned vector_bytes();

// Lets tests run the narrower code. Results never depend on the width.
void limit_vector_bytes(unsigned limit);

template <class Word>
Word load_word(const void* from) {
    Word word;
    std::memcpy(&word, from, sizeof word);
    return word;
}

template <class Word>
void store_word(void* to, Word word) {
    std::memcpy(to, &word, sizeof word);
}

}  // namespace acrender::image
