// Groups differing pixels into 8-connected clusters, a row at a time, in memory that depends only on the
// width.
#pragma once

#include "gates/compare/compare.hpp"

namespace acrender::gates {

class ClusterFinder {
public:
    explicit ClusterFinder(std::uint32_t width);

    // Rows come from the top down. Empty ones may be left out.
    void add_row(std::uint32_t y, std::span<const std::uint64_t> bits);

    // Fills in `clusters` and `cluster_count`.
    void finish(Comparison& comparison);

private:
    // A set of touching runs: a node of a union-find forest.
    struct Group {
        std::uint32_t parent;
        std::uint32_t left;
        std::uint32_t right;  // one past the last column
        std::uint32_t top;
        std::uint32_t bottom;  // the last row
        std::uint64_t pixels;
    };

    struct Row {
        // Where each run starts and ends, in turn, and then a run that lies beyond all others.
        std::vector<std::uint32_t> edges;
        std::vector<std::uint32_t> groups;
    };

    std::uint32_t root_of(std::uint32_t group);
    std::uint32_t new_group(std::uint32_t left, std::uint32_t y);
    void merge(std::uint32_t from, std::uint32_t into);
    void close_groups_above(std::uint32_t y);
    void record(const Group& group);

    Row above_;
    Row row_;
    std::uint32_t next_y_ = 0;

    std::vector<Group> groups_;
    std::vector<std::uint32_t> open_;
    std::vector<std::uint32_t> merged_;  // runs of the row above may still name these
    std::vector<std::uint32_t> unused_;

    std::uint64_t count_ = 0;
    std::vector<Cluster> largest_;  // a heap with the smallest on top
};

}  // namespace acrender::gates
