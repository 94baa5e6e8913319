#include "gates/gate/culprits.hpp"

#include <algorithm>
#include <cmath>

namespace acrender::gates {

namespace {

struct Suspect {
    const render::ObjectInfo* info = nullptr;
    std::array<std::uint64_t, 2> footprint = {};  // before and now
    std::uint64_t area = 0;                       // pixels where it was or is
    std::uint64_t hits = 0;                       // those of them that differ
    double suspicion = 0;

    std::uint64_t blamed = 0;
    std::map<std::string_view, std::uint64_t> materials = {};
    std::array<std::uint32_t, 4> box = {UINT32_MAX, UINT32_MAX, 0, 0};  // left, top, right, bottom
};

// An object at a pixel, in one layer of one map.
struct Sighting {
    std::uint32_t suspect = 0;
    std::uint32_t side = 0;
    const render::ObjectInfo* info = nullptr;
};

class Lineup {
public:
    Lineup(const PixelSet& differing, const ObjectMap& before, const ObjectMap& now) {
        std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> known;
        for (const std::uint32_t side : {1U, 0U}) {
            const ObjectMap& map = side == 0 ? before : now;
            if (map.size != render::Size{differing.width(), differing.height()}) continue;
            for (const render::ObjectInfo& info : map.objects) {
                const auto [entry, fresh] = known.try_emplace({info.object, info.renderer}, suspects.size());
                if (fresh) suspects.push_back({.info = &info});
                sightings_[side].push_back({entry->second, side, &info});
            }
            for (const ObjectMap::Layer& layer : map.layers) layers_.emplace_back(side, layer.data());
        }
    }

    bool has_both_sides() const { return !layers_.empty() && layers_.front().first != layers_.back().first; }

    // Up to four, with those of the newer map first.
    std::span<const Sighting> at(std::size_t pixel) {
        for (std::size_t i = 0; i < layers_.size(); ++i)
            found_[i] = sightings_[layers_[i].first][layers_[i].second[pixel]];
        return {found_.data(), layers_.size()};
    }

    std::vector<Suspect> suspects;  // the first is the background

private:
    std::array<std::vector<Sighting>, 2> sightings_;
    std::vector<std::pair<std::uint32_t, const std::uint32_t*>> layers_;
    std::array<Sighting, 4> found_;
};

// What changed differs over most of its area, while what lies behind or in front of it differs only in part.
void weigh(Lineup& lineup, const PixelSet& differing) {
    for (std::uint32_t y = 0; y < differing.height(); ++y) {
        for (std::uint32_t x = 0; x < differing.width(); ++x) {
            const std::span<const Sighting> seen = lineup.at(std::size_t{y} * differing.width() + x);
            for (auto here = seen.begin(); here != seen.end(); ++here) {
                const auto same = [&](const Sighting& other) { return other.suspect == here->suspect; };
                Suspect& suspect = lineup.suspects[here->suspect];
                const bool second_layer =
                    here != seen.begin() && here[-1].side == here->side && same(here[-1]);
                if (!second_layer) ++suspect.footprint[here->side];
                if (std::any_of(seen.begin(), here, same)) continue;
                ++suspect.area;
                if (differing.contains(x, y)) ++suspect.hits;
            }
        }
    }
    for (std::size_t i = 1; i < lineup.suspects.size(); ++i) {
        Suspect& suspect = lineup.suspects[i];
        const auto hits = static_cast<double>(suspect.hits);
        if (hits > 0) suspect.suspicion = hits * std::sqrt(hits / static_cast<double>(suspect.area));
    }
}

void blame(Lineup& lineup, const PixelSet& differing) {
    // Of two that explain the same pixels, the one that is gone hid the other.
    const auto rank = [&](const Sighting& sighting) {
        const Suspect& suspect = lineup.suspects[sighting.suspect];
        return std::pair(suspect.suspicion, suspect.footprint[1] == 0);
    };
    for (std::uint32_t y = 0; y < differing.height(); ++y) {
        for (std::uint32_t x = 0; x < differing.width(); ++x) {
            if (!differing.contains(x, y)) continue;
            const std::span<const Sighting> seen = lineup.at(std::size_t{y} * differing.width() + x);
            const Sighting& worst = *std::max_element(
                seen.begin(), seen.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
            Suspect& suspect = lineup.suspects[worst.suspect];
            ++suspect.blamed;
            ++suspect.materials[worst.info->material];
            auto& box = suspect.box;
            box = {std::min(box[0], x), std::min(box[1], y), std::max(box[2], x + 1),
                   std::max(box[3], y + 1)};
        }
    }
}

const char* change_of(const Suspect& suspect) {
    const auto [before, now] = suspect.footprint;
    if (now == 0) return "vanished";
    if (before == 0) return "appeared";
    // Pixels both gained and lost. An object that is only covered or uncovered has one of the two.
    const std::uint64_t shifted = suspect.area - std::max(before, now);
    return shifted * 50 > suspect.blamed ? "moved" : "changed";
}

}  // namespace

std::vector<Culprit> find_culprits(const PixelSet& differing, const ObjectMap& before, const ObjectMap& now) {
    Lineup lineup(differing, before, now);
    if (lineup.suspects.empty() || lineup.at(0).empty()) return {};
    weigh(lineup, differing);
    blame(lineup, differing);

    std::vector<Culprit> culprits;
    for (const Suspect& suspect : lineup.suspects) {
        if (suspect.blamed == 0) continue;
        const auto material =
            std::max_element(suspect.materials.begin(), suspect.materials.end(),
                             [](const auto& a, const auto& b) { return a.second < b.second; });
        const auto& box = suspect.box;
        culprits.push_back({.object = suspect.info->object,
                            .material = std::string(material->first),
                            .renderer = suspect.info->renderer,
                            .pixels = suspect.blamed,
                            .change = lineup.has_both_sides() ? change_of(suspect) : "changed",
                            .bounds = {box[0], box[1], box[2] - box[0], box[3] - box[1]}});
    }
    std::stable_sort(culprits.begin(), culprits.end(),
                     [](const Culprit& a, const Culprit& b) { return a.pixels > b.pixels; });
    culprits.resize(std::min(culprits.size(), listed_culprits));
    return culprits;
}

}  // namespace acrender::gates
