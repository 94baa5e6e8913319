#include "gates/compare/scan.hpp"

#include "core/image/simd.hpp"
#include "gates/compare/rows.hpp"

namespace acrender::gates {

namespace {

// One step of an 8-bit sample, in steps of a 16-bit one.
constexpr unsigned step = 257;

int deep_sample(const image::Strip& strip, std::uint32_t row, std::size_t index) {
    return strip.deep ? image::load_word<std::uint16_t>(strip.row(row) + index * 2)
                      : strip.row(row)[index] * int{step};
}

}  // namespace

Scan::Scan(std::uint32_t width, std::uint32_t height, const CompareOptions& options, PixelSet* differing,
           DiffImage* diff)
    : width_(width),
      tolerance_(options.tolerance),
      differing_(differing),
      diff_(diff),
      hidden_(options, width, height),
      clusters_(width),
      causes_(width, height, options.tolerance),
      deltas_(PixelSet::words_for(width) * row_block),
      bits_(PixelSet::words_for(width)) {}

image::Strip Scan::narrowed(const image::Strip& strip, base::Bytes& storage) const {
    if (!strip.deep) return strip;
    const std::size_t stride = std::size_t{width_} * 4;
    storage.resize(stride * strip.rows);
    for (std::uint32_t row = 0; row < strip.rows; ++row)
        image::narrow_samples(strip.row(row), stride, &storage[row * stride]);
    return {storage.data(), stride, strip.rows};
}

// Rounded up to 8-bit steps, a delta is over the tolerance exactly when the full one is over 257 times it.
void Scan::find_deep_deltas(const image::Strip& expected, const image::Strip& actual, std::uint32_t row,
                            std::span<const std::uint64_t> hidden) {
    for (std::size_t x = 0; x < width_; ++x) {
        unsigned delta = 0;
        const bool transparent =
            (deep_sample(expected, row, x * 4 + 3) | deep_sample(actual, row, x * 4 + 3)) == 0;
        if (!transparent && (hidden.empty() || (hidden[x / 64] >> x % 64 & 1) == 0)) {
            for (std::size_t i = x * 4; i < x * 4 + 4; ++i) {
                delta = std::max<unsigned>(
                    delta, std::abs(deep_sample(expected, row, i) - deep_sample(actual, row, i)));
            }
        }
        largest_delta_ = std::max(largest_delta_, delta);
        deltas_[x] = (delta + step - 1) / step;
    }
}

void Scan::add(std::uint32_t strip, const image::Strip& expected, const image::Strip& actual) {
    const StripPair pair{narrowed(expected, narrowed_expected_), narrowed(actual, narrowed_actual_),
                         strip * image::strip_rows};
    const bool deep = expected.deep || actual.deep;
    causes_.watch(pair);
    for (std::uint32_t row = 0; row < expected.rows; ++row) {
        const std::uint32_t y = pair.top + row;
        const bool equal =
            expected.deep == actual.deep &&
            std::memcmp(expected.row(row), actual.row(row), std::size_t{width_} * (deep ? 8 : 4)) == 0;
        if (equal) {
            if (diff_ != nullptr) diff_->paint_row(y, pair.expected.row(row), nullptr, hidden_.row(y));
            continue;
        }
        const std::span<const std::uint64_t> hidden = hidden_.row(y);
        if (deep) {
            find_deep_deltas(expected, actual, row, hidden);
        } else {
            channel_deltas(expected.row(row), actual.row(row), width_, deltas_.data());
            for_each_bit(hidden, ~std::uint64_t{0}, [this](std::size_t x) { deltas_[x] = 0; });
        }
        const std::span<std::uint64_t> bits = differing_ != nullptr ? differing_->row(y) : bits_;
        const RowTotals totals = mark_differing(deltas_.data(), tolerance_, bits);
        if (!deep) largest_delta_ = std::max(largest_delta_, totals.largest_delta * step);
        if (diff_ != nullptr) diff_->paint_row(y, pair.expected.row(row), deltas_.data(), hidden);
        if (totals.differing == 0) continue;
        differing_pixels_ += totals.differing;
        clusters_.add_row(y, bits);
        causes_.sample(pair, row, bits, totals.differing, hidden);
    }
}

void Scan::finish(Comparison& comparison) {
    comparison.differing_pixels = differing_pixels_;
    comparison.max_channel_delta = static_cast<double>(largest_delta_) / step;
    clusters_.finish(comparison);
    comparison.over_fraction = differing_pixels_ > comparison.allowed_pixels;
    comparison.over_cluster = comparison.max_cluster && !comparison.clusters.empty() &&
                              comparison.clusters.front().pixels > *comparison.max_cluster;
    comparison.passed = !comparison.over_fraction && !comparison.over_cluster;
    if (!comparison.passed) comparison.likely_cause = causes_.find();
}

}  // namespace acrender::gates
