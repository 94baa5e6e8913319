#include "gates/compare/clusters.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace acrender::gates {

namespace {

constexpr std::uint32_t beyond = 0xffffffff;

bool listed_before(const Cluster& a, const Cluster& b) {
    return std::tie(b.pixels, a.bounds.y, a.bounds.x, a.bounds.width, a.bounds.height) <
           std::tie(a.pixels, b.bounds.y, b.bounds.x, b.bounds.width, b.bounds.height);
}

// Returns the number of runs.
std::size_t find_edges(std::span<const std::uint64_t> bits, std::uint32_t* edges) {
    std::size_t count = 0;
    std::uint64_t before = 0;
    for (std::uint32_t word = 0; word < bits.size(); ++word) {
        for (std::uint64_t changes = bits[word] ^ (bits[word] << 1 | before); changes != 0;
             changes &= changes - 1) {
            edges[count++] = word * 64 + std::countr_zero(changes);
        }
        before = bits[word] >> 63;
    }
    if (before != 0) edges[count++] = bits.size() * 64;
    edges[count] = edges[count + 1] = beyond;
    return count / 2;
}

}  // namespace

ClusterFinder::ClusterFinder(std::uint32_t width)
    : above_{std::vector(std::size_t{width} + 3, beyond), std::vector<std::uint32_t>(width / 2 + 1)},
      row_(above_) {}

std::uint32_t ClusterFinder::root_of(std::uint32_t group) {
    while (groups_[group].parent != group)
        group = groups_[group].parent = groups_[groups_[group].parent].parent;
    return group;
}

std::uint32_t ClusterFinder::new_group(std::uint32_t left, std::uint32_t y) {
    if (unused_.empty()) {
        unused_.push_back(groups_.size());
        groups_.emplace_back();
    }
    const std::uint32_t group = unused_.back();
    unused_.pop_back();
    open_.push_back(group);
    groups_[group] = {group, left, left, y, y, 0};
    return group;
}

void ClusterFinder::merge(std::uint32_t from, std::uint32_t into) {
    Group& source = groups_[from];
    Group& target = groups_[into];
    source.parent = into;
    target.left = std::min(target.left, source.left);
    target.right = std::max(target.right, source.right);
    target.top = std::min(target.top, source.top);
    target.pixels += source.pixels;
}

void ClusterFinder::add_row(std::uint32_t y, std::span<const std::uint64_t> bits) {
    if (y != next_y_) above_.edges[0] = above_.edges[1] = beyond;
    const std::size_t runs = find_edges(bits, row_.edges.data());
    const std::uint32_t* const upper = above_.edges.data();
    std::size_t first = 0;
    for (std::size_t run = 0; run < runs; ++run) {
        const std::uint32_t start = row_.edges[run * 2];
        const std::uint32_t end = row_.edges[run * 2 + 1];
        // Ends are exclusive, so equality here is a touch at a corner.
        while (upper[first * 2 + 1] < start) ++first;
        const std::uint32_t root =
            upper[first * 2] <= end ? root_of(above_.groups[first]) : new_group(start, y);
        for (; upper[first * 2] <= end && upper[first * 2 + 2] <= end; ++first) {
            const std::uint32_t other = root_of(above_.groups[first + 1]);
            if (other != root) merge(other, root);
        }
        Group& group = groups_[root];
        group.left = std::min(group.left, start);
        group.right = std::max(group.right, end);
        group.bottom = y;
        group.pixels += end - start;
        row_.groups[run] = root;
    }
    close_groups_above(y);
    std::swap(above_, row_);
    next_y_ = y + 1;
}

void ClusterFinder::close_groups_above(std::uint32_t y) {
    unused_.insert(unused_.end(), merged_.begin(), merged_.end());
    merged_.clear();
    std::size_t kept = 0;
    for (const std::uint32_t index : open_) {
        const Group& group = groups_[index];
        if (group.parent != index) {
            merged_.push_back(index);
        } else if (group.bottom < y) {
            record(group);
            unused_.push_back(index);
        } else {
            open_[kept++] = index;
        }
    }
    open_.resize(kept);
}

void ClusterFinder::record(const Group& group) {
    ++count_;
    const Cluster cluster{{group.left, group.top, group.right - group.left, group.bottom - group.top + 1},
                          group.pixels};
    if (largest_.size() == listed_clusters) {
        if (!listed_before(cluster, largest_.front())) return;
        std::pop_heap(largest_.begin(), largest_.end(), listed_before);
        largest_.pop_back();
    }
    largest_.push_back(cluster);
    std::push_heap(largest_.begin(), largest_.end(), listed_before);
}

void ClusterFinder::finish(Comparison& comparison) {
    close_groups_above(next_y_);
    std::sort_heap(largest_.begin(), largest_.end(), listed_before);
    comparison.clusters = std::move(largest_);
    comparison.cluster_count = count_;
}

}  // namespace acrender::gates
