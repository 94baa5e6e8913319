// The one queue of blended meshes, cell parts and particles.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "core/render/gpu_records.hpp"

namespace acrender::render {

class AlphaQueue {
public:
    struct Entry {
        std::uint64_t key = 0;  // the farther first, then by object ID, which follows the scene's order
        std::uint32_t record = 0;
        std::uint32_t batch = 0;
    };

    // `depth` is along the line of sight.
    void push(const InstanceRecord& record, std::uint32_t batch, float depth) {
        const auto bits = std::bit_cast<std::uint32_t>(depth + 0.0F);
        const std::uint32_t ascending = bits >> 31 != 0 ? ~bits : bits | 0x80000000;
        entries_.push_back({std::uint64_t{~ascending} << 32 | record.id(),
                            static_cast<std::uint32_t>(records_.size()), batch});
        records_.push_back(record);
    }

    // The particles of one emitter share an ID; among them, ties keep the order of pushing.
    void sort() {
        std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
            return a.key != b.key ? a.key < b.key : a.record < b.record;
        });
    }

    std::span<const Entry> entries() const { return entries_; }
    const InstanceRecord& record_of(const Entry& entry) const { return records_[entry.record]; }

    void clear() {
        entries_.clear();
        records_.clear();
    }

private:
    std::vector<Entry> entries_;
    std::vector<InstanceRecord> records_;
};

}  // namespace acrender::render
