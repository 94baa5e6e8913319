// The vector code behind rows.hpp. Each step takes `lanes` pixels, which fill four vectors.

using HalfU8 = std::uint8_t __attribute__((vector_size(lanes / 2)));

constexpr std::size_t even(std::size_t i) { return i * 2; }

// The low byte of each pixel.
ACRENDER_INLINE U8 low_bytes(const U32 (&pixels)[4]) {
    return shuffle<even>(U8(shuffle<even>(U16(pixels[0]), U16(pixels[1]))),
                         U8(shuffle<even>(U16(pixels[2]), U16(pixels[3]))));
}

ACRENDER_INLINE U8 deltas_of_step(const std::uint8_t* expected, const std::uint8_t* actual) {
    U32 largest[4];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
        const U8 a = load(expected + i * lanes);
        const U8 b = load(actual + i * lanes);
        U8 delta = distance(a, b);
        delta = max(delta, U8(U32(delta) >> 16));
        delta = max(delta, U8(U32(delta) >> 8));
        largest[i] = U32(a | b) >> 24 == 0 ? U32{} : U32(delta);
    }
    return low_bytes(largest);
}

ACRENDER_KERNEL void deltas_of_row(const std::uint8_t* expected, const std::uint8_t* actual,
                                   std::size_t width, std::uint8_t* deltas) {
    std::size_t x = 0;
    for (; x + lanes <= width; x += lanes)
        store(deltas + x, deltas_of_step(expected + x * 4, actual + x * 4));
    if (x == width) return;
    std::uint8_t rest[2][lanes * 4] = {};
    std::memcpy(rest[0], expected + x * 4, (width - x) * 4);
    std::memcpy(rest[1], actual + x * 4, (width - x) * 4);
    store(deltas + x, deltas_of_step(rest[0], rest[1]));
}

ACRENDER_KERNEL RowTotals mark_row(const std::uint8_t* deltas, std::uint8_t tolerance, std::uint64_t* bits,
                                   std::size_t words) {
    RowTotals totals;
    U8 largest = {};
    for (std::size_t word = 0; word < words; ++word) {
        std::uint8_t flags[row_block];
        for (std::size_t i = 0; i < row_block; i += lanes) {
            const U8 delta = load(deltas + word * row_block + i);
            largest = max(largest, delta);
            store(flags + i, delta > tolerance ? U8{} + 1 : U8{});
        }
        std::uint64_t marks = 0;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < row_block; i += 8) {
            // The product collects the low bits of eight bytes in its top byte.
            marks |= image::load_word<std::uint64_t>(flags + i) * 0x0102040810204080 >> 56 << i;
        }
        bits[word] = marks;
        totals.differing += __builtin_popcountll(marks);
    }
    for (std::size_t lane = 0; lane < lanes; ++lane)
        totals.largest_delta = std::max<std::uint8_t>(totals.largest_delta, largest[lane]);
    return totals;
}

ACRENDER_INLINE HalfU8 paint_step(const std::uint8_t* context, U8 delta, std::uint8_t tolerance) {
    U32 brightness[4];
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
        const U32 pixels = load<U32>(context + i * lanes);
        const U32 mean = ((pixels & 0xff) + (pixels >> 7 & 0x1fe) + (pixels >> 16 & 0xff)) >> 2;
        brightness[i] = U32(min(U8(mean), U8(pixels >> 24)));
    }
    // Dark tones get twice as many greys as light ones, since games and dark themes are mostly dark.
    const U16 light = U16(low_bytes(brightness));
    const U8 grey = min(U8(light >> 4) & 15, (U8(light >> 5) & 7) + 3);
    const U8 heat =
        std::uint8_t{small_difference} - U8(delta > largest_small_delta) - U8(delta > largest_medium_delta);
    const U16 pairs = U16(delta > tolerance ? heat : grey);
    return __builtin_convertvector(pairs << 4 | pairs >> 8, HalfU8);
}

ACRENDER_KERNEL void paint_row(const std::uint8_t* context, const std::uint8_t* deltas, std::size_t width,
                               std::uint8_t tolerance, std::uint8_t* out) {
    std::size_t x = 0;
    for (; x + lanes <= width; x += lanes)
        store(out + x / 2, paint_step(context + x * 4, load(deltas + x), tolerance));
    if (x == width) return;
    std::uint8_t rest[lanes * 4] = {};
    std::memcpy(rest, context + x * 4, (width - x) * 4);
    const HalfU8 painted = paint_step(rest, load(deltas + x), tolerance);
    std::memcpy(out + x / 2, &painted, (width - x + 1) / 2);
}
