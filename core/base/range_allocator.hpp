// First-fit allocation of ranges in a space that it does not own.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace acrender::base {

// It starts with nothing: release() both adds space and takes ranges back.
class RangeAllocator {
public:
    // The lowest offset that fits. `size` is more than 0.
    std::optional<std::uint64_t> allocate(std::uint64_t size, std::uint64_t alignment = 1) {
        for (const auto& range : free_) {
            const auto [start, length] = range;
            const std::uint64_t offset = (start + alignment - 1) / alignment * alignment;
            if (offset + size > start + length) continue;
            free_.erase(start);
            release(start, offset - start);
            release(offset + size, start + length - offset - size);
            return offset;
        }
        return std::nullopt;
    }

    void release(std::uint64_t offset, std::uint64_t size) {
        if (size == 0) return;
        if (const auto after = free_.extract(offset + size)) size += after.mapped();
        const auto before = std::make_reverse_iterator(free_.lower_bound(offset));
        if (before != free_.rend() && before->first + before->second == offset) {
            before->second += size;
        } else {
            free_.emplace(offset, size);
        }
    }

private:
    std::map<std::uint64_t, std::uint64_t> free_;  // offsets and sizes, with no two adjacent
};

}  // namespace acrender::base
