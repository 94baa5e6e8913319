#include "gates/compare/describe.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "gates/report/json_arrays.hpp"

namespace acrender::gates {

namespace {

constexpr const char* cause_names[] = {
    "flipped-vertically",  "flipped-horizontally", "red-blue-swapped",
    "gamma-applied-twice", "gamma-not-applied",    "shifted",
    "blank-frame",         "alpha-only",
};
constexpr const char* status_names[] = {"compared", "missing", "extra", "error"};

base::Json cluster_json(const Cluster& cluster) {
    base::Json json;
    json["x"] = cluster.bounds.x;
    json["y"] = cluster.bounds.y;
    json["width"] = cluster.bounds.width;
    json["height"] = cluster.bounds.height;
    json["pixels"] = cluster.pixels;
    return json;
}

}  // namespace

std::string summary_of(const Comparison& comparison) {
    if (comparison.size_mismatch) {
        return base::format("the sizes differ: expected {}x{}, actual {}x{}", comparison.width,
                            comparison.height, comparison.actual_width, comparison.actual_height);
    }
    std::string text = base::format(
        "{} of {} pixels differ, {} {} the limit of {}; largest channel delta {:.5g}",
        comparison.differing_pixels, comparison.compared_pixels, std::abs(comparison.headroom_pixels()),
        comparison.over_fraction ? "over" : "under", comparison.allowed_pixels, comparison.max_channel_delta);
    if (comparison.over_cluster) {
        text += base::format("; a cluster of {} pixels is over the limit of {}",
                             comparison.clusters.front().pixels, comparison.max_cluster.value_or(0));
    }
    return text;
}

std::string summary_of(const PairResult& pair) {
    switch (pair.status) {
        case PairResult::Status::compared:
            return summary_of(pair.comparison);
        case PairResult::Status::missing:
            return "missing from the actual folder";
        case PairResult::Status::extra:
            return "has no expected image";
        case PairResult::Status::error:
            break;
    }
    return pair.error;
}

base::Json json_of(const Comparison& comparison) {
    base::Json json;
    json["passed"] = comparison.passed;
    json["width"] = comparison.width;
    json["height"] = comparison.height;
    json["actualWidth"] = comparison.actual_width;
    json["actualHeight"] = comparison.actual_height;
    json["comparedPixels"] = comparison.compared_pixels;
    json["differingPixels"] = comparison.differing_pixels;
    json["differingFraction"] = comparison.differing_fraction();
    const double delta = comparison.max_channel_delta;
    json["maximumChannelDelta"] =
        delta == std::floor(delta) ? base::Json(static_cast<int>(delta)) : base::Json(delta);
    json["channelTolerance"] = comparison.tolerance;
    json["maximumDifferingFraction"] = comparison.max_fraction;
    json["maximumClusterPixels"] =
        comparison.max_cluster ? base::Json(*comparison.max_cluster) : base::Json();
    json["allowedPixels"] = comparison.allowed_pixels;
    json["headroomPixels"] = comparison.headroom_pixels();
    json["failures"] = base::Json::array();
    if (comparison.size_mismatch) json["failures"].push_back("size");
    if (comparison.over_fraction) json["failures"].push_back("fraction");
    if (comparison.over_cluster) json["failures"].push_back("cluster");
    json["likelyCause"] = nullptr;
    if (comparison.likely_cause) {
        json["likelyCause"]["kind"] = cause_names[static_cast<int>(comparison.likely_cause->kind)];
        json["likelyCause"]["text"] = comparison.likely_cause->text;
    }
    json["notes"] = comparison.notes;
    json["clusterCount"] = comparison.cluster_count;
    json["clusters"] = array_of(comparison.clusters, cluster_json);
    return json;
}

base::Json json_of(const PairResult& pair) {
    base::Json json;
    json["name"] = pair.name;
    json["status"] = status_names[static_cast<int>(pair.status)];
    if (pair.status == PairResult::Status::error) json["error"] = pair.error;
    if (!pair.diff.empty()) json["diff"] = pair.diff.native();
    json.update(json_of(pair.comparison));
    return json;
}

}  // namespace acrender::gates
