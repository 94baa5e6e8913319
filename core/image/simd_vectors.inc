// The vector types of one width, `lanes` bytes, and the operations that all kernels use.

#define ACRENDER_INLINE ACRENDER_KERNEL inline __attribute__((always_inline, unused))

using U8 = std::uint8_t __attribute__((vector_size(lanes)));
using U16 = std::uint16_t __attribute__((vector_size(lanes)));
using U32 = std::uint32_t __attribute__((vector_size(lanes)));
using I32 = std::int32_t __attribute__((vector_size(lanes)));

template <class Vector = U8>
ACRENDER_INLINE Vector load(const std::uint8_t* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
}

template <class Vector>
ACRENDER_INLINE void store(std::uint8_t* to, Vector vector) {
    std::memcpy(to, &vector, sizeof vector);
}

ACRENDER_INLINE U8 min(U8 a, U8 b) { return a < b ? a : b; }
ACRENDER_INLINE U8 max(U8 a, U8 b) { return a > b ? a : b; }
ACRENDER_INLINE U8 distance(U8 a, U8 b) { return max(a, b) - min(a, b); }

template <auto source, class Vector, std::size_t... index>
ACRENDER_INLINE Vector shuffle_each(Vector a, Vector b, std::index_sequence<index...> /*all*/) {
    return __builtin_shufflevector(a, b, source(index)...);
}

// Element i of the result is element source(i) of `a` followed by `b`.
template <auto source, class Vector>
ACRENDER_INLINE Vector shuffle(Vector a, Vector b) {
    return shuffle_each<source>(a, b, std::make_index_sequence<sizeof a / sizeof a[0]>());
}
