#include "gates/compare/compare.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/image/png.hpp"

namespace acrender::gates {

std::shared_ptr<const Mask> read_mask(const base::Path& path) {
    const image::Image image = image::read_png(path);
    Mask mask{path, PixelSet(image.width, image.height)};
    for (std::uint32_t y = 0; y < image.height; ++y) {
        for (std::uint32_t x = 0; x < image.width; ++x) {
            const image::Rgba pixel = image.at(x, y);
            if ((pixel[0] | pixel[1] | pixel[2]) != 0) mask.hidden.insert(x, y);
        }
    }
    return std::make_shared<Mask>(std::move(mask));
}

Comparison compare(const ImageSource& expected, const ImageSource& actual, const CompareOptions& options,
                   const CompareOutputs& outputs, unsigned /*threads*/) {
    image::Image files[2];
    const image::ImageView a = expected.pixels ? *expected.pixels : files[0] = image::read_png(expected.path);
    const image::ImageView b = actual.pixels ? *actual.pixels : files[1] = image::read_png(actual.path);
    Comparison result{.width = a.width,
                      .height = a.height,
                      .actual_width = b.width,
                      .actual_height = b.height,
                      .tolerance = options.tolerance,
                      .max_fraction = options.max_fraction,
                      .max_cluster = options.max_cluster};
    result.size_mismatch = a.width != b.width || a.height != b.height;
    if (result.size_mismatch) return result;
    if (options.mask &&
        (options.mask->hidden.width() != a.width || options.mask->hidden.height() != a.height)) {
        base::fail_input("{}: the mask must be {}x{}.", options.mask->name, a.width, a.height);
    }
    PixelSet differing(a.width, a.height);
    image::Image diff{a.width, a.height, base::Bytes(outputs.diff_png ? a.pixels.size() : 0, 255)};
    for (std::uint32_t y = 0; y < a.height; ++y) {
        for (std::uint32_t x = 0; x < a.width; ++x) {
            const auto covers = [&](const Rect& r) {
                return x >= r.x && x - r.x < r.width && y >= r.y && y - r.y < r.height;
            };
            if (options.mask && options.mask->hidden.contains(x, y)) continue;
            if (std::any_of(options.ignore.begin(), options.ignore.end(), covers)) continue;
            ++result.compared_pixels;
            const image::Rgba p = a.at(x, y);
            const image::Rgba q = b.at(x, y);
            int delta = 0;
            for (int c = 0; c < 4 && (p[3] | q[3]) != 0; ++c) delta = std::max(delta, std::abs(p[c] - q[c]));
            result.max_channel_delta = std::max<double>(result.max_channel_delta, delta);
            if (delta <= static_cast<int>(options.tolerance)) continue;
            ++result.differing_pixels;
            differing.insert(x, y);
            if (outputs.diff_png) std::fill_n(&diff.pixels[(std::size_t{y} * a.width + x) * 4 + 1], 2, 0);
        }
    }
    if (result.compared_pixels == 0) base::fail_input("Every pixel is masked.");
    if (outputs.differing) *outputs.differing = differing;
    if (outputs.diff_png)
        *outputs.diff_png = result.differing_pixels > 0 ? image::encode_png(diff) : base::Bytes();

    PixelSet seen(a.width, a.height);
    for (std::uint32_t start = 0; result.differing_pixels > 0 && start < a.width * a.height; ++start) {
        std::vector<std::array<std::uint32_t, 2>> found;
        const auto visit = [&](std::uint32_t x, std::uint32_t y) {
            if (x >= a.width || y >= a.height || !differing.contains(x, y) || seen.contains(x, y)) return;
            seen.insert(x, y);
            found.push_back({x, y});
        };
        visit(start % a.width, start / a.width);
        if (found.empty()) continue;
        auto low = found[0];
        auto high = found[0];
        for (std::size_t i = 0; i < found.size(); ++i) {
            const auto at = found[i];
            low = {std::min(low[0], at[0]), std::min(low[1], at[1])};
            high = {std::max(high[0], at[0]), std::max(high[1], at[1])};
            for (int n = 0; n < 9; ++n) visit(at[0] + n % 3 - 1, at[1] + n / 3 - 1);
        }
        result.clusters.push_back(
            {{low[0], low[1], high[0] - low[0] + 1, high[1] - low[1] + 1}, found.size()});
    }
    std::stable_sort(result.clusters.begin(), result.clusters.end(),
                     [](auto& p, auto& q) { return p.pixels > q.pixels; });
    result.cluster_count = result.clusters.size();
    result.clusters.resize(std::min(result.clusters.size(), listed_clusters));
    result.allowed_pixels =
        static_cast<std::uint64_t>(options.max_fraction * static_cast<double>(result.compared_pixels));
    result.over_fraction = result.differing_fraction() > options.max_fraction;
    result.over_cluster =
        options.max_cluster && !result.clusters.empty() && result.clusters[0].pixels > *options.max_cluster;
    result.passed = !result.over_fraction && !result.over_cluster;
    return result;
}

}  // namespace acrender::gates
