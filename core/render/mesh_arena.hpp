// One vertex buffer and one index buffer for all meshes and landblocks, with least-recently-used eviction.
// The materials lie before the vertices, so that one of the four storage bindings shows both to a shader.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "core/base/range_allocator.hpp"
#include "core/render/gpu_records.hpp"
#include "core/rhi/device.hpp"

namespace acrender::render {

struct MeshData {
    std::shared_ptr<const base::Bytes> bytes = {};  // the vertices, then the indices
    std::uint32_t vertex_count = 0;
    std::uint32_t index_count = 0;
};

class MeshArena {
public:
    using Key = std::uint64_t;

    // The arena outgrows its budget only when one round needs more than that.
    MeshArena(rhi::Device& device, std::uint64_t vertex_budget, std::size_t materials);

    void write(std::span<const MaterialRecord> materials);

    // Makes these meshes resident, and lets all others be evicted. `read` is called for those that are
    // missing, on several threads.
    void load(std::span<const Key> keys, const std::function<MeshData(Key)>& read);

    // One instance of a mesh of the last load().
    rhi::IndexedDraw draw_of(Key key) const;

    void bind(rhi::PassEncoder& pass) const;

    rhi::BufferRange materials() const { return {vertices_.buffer, 0, materials_ * arena_slot}; }
    // None when that is more than every device can bind.
    std::optional<rhi::BufferRange> materials_and_vertices() const;

    std::uint64_t evictions() const { return evictions_; }

private:
    // Sizes and offsets are in elements.
    struct Pool {
        std::string_view name = {};
        std::uint64_t element_size = 0;
        std::uint64_t budget = 0;
        std::uint64_t capacity = 0;
        base::RangeAllocator ranges = {};
        rhi::Buffer buffer = {};
    };
    struct Entry {
        std::uint64_t first_vertex = 0;
        std::uint64_t first_index = 0;
        std::uint32_t vertex_count = 0;
        std::uint32_t index_count = 0;
        std::uint64_t last_use = 0;
    };

    std::uint64_t store(Pool& pool, base::ByteView bytes);
    bool evict_oldest();
    void grow(Pool& pool, std::uint64_t capacity);

    rhi::Device& device_;
    std::size_t materials_;
    Pool vertices_;
    Pool indices_;
    std::unordered_map<Key, Entry> entries_;
    std::vector<std::pair<std::uint64_t, Key>> evictable_;  // the oldest last
    std::uint64_t round_ = 0;
    std::uint64_t evictions_ = 0;
};

}  // namespace acrender::render
