#include "gates/compare/rows.hpp"

#include <algorithm>
#include <utility>

#include "core/image/simd.hpp"

namespace acrender::gates {

namespace {
#define ACRENDER_KERNELS "gates/compare/rows.inc"
#include "core/image/simd_each_width.inc"
}  // namespace

void channel_deltas(const std::uint8_t* expected, const std::uint8_t* actual, std::size_t width,
                    std::uint8_t* deltas) {
    ACRENDER_FOR_WIDTH(deltas_of_row)(expected, actual, width, deltas);
}

RowTotals mark_differing(const std::uint8_t* deltas, std::uint8_t tolerance, std::span<std::uint64_t> bits) {
    return ACRENDER_FOR_WIDTH(mark_row)(deltas, tolerance, bits.data(), bits.size());
}

void paint_diff_row(const std::uint8_t* context, const std::uint8_t* deltas, std::size_t width,
                    std::uint8_t tolerance, std::uint8_t* out) {
    ACRENDER_FOR_WIDTH(paint_row)(context, deltas, width, tolerance, out);
}

}  // namespace acrender::gates
