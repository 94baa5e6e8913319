#include "core/render/mesh_arena.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"

namespace acrender::render {

namespace {
constexpr std::size_t meshes_read_at_once = 64;
constexpr std::size_t meshes_for_a_thread = 8;
constexpr std::uint64_t first_capacity = 1 << 14;
constexpr std::uint64_t largest_storage_range = 128 << 20;  // the least that either API guarantees
}  // namespace

MeshArena::MeshArena(rhi::Device& device, std::uint64_t vertex_budget, std::size_t materials)
    : device_(device),
      materials_(materials),
      vertices_{"vertex arena", arena_slot, materials + vertex_budget / arena_slot},
      indices_{"index arena", sizeof(std::uint16_t), vertex_budget / 3 / sizeof(std::uint16_t)} {
    store(vertices_, base::Bytes(materials * arena_slot));
}

void MeshArena::write(std::span<const MaterialRecord> materials) {
    device_.write(vertices_.buffer, 0, base::bytes_of(materials));
}

std::optional<rhi::BufferRange> MeshArena::materials_and_vertices() const {
    if (vertices_.capacity * arena_slot > largest_storage_range) return {};
    return rhi::BufferRange{.buffer = vertices_.buffer};
}

void MeshArena::load(std::span<const Key> keys, const std::function<MeshData(Key)>& read) {
    ++round_;
    std::vector<Key> missing;
    for (const Key key : keys) {
        const auto [place, added] = entries_.try_emplace(key);
        place->second.last_use = round_;
        if (added) missing.push_back(key);
    }
    if (missing.empty()) return;

    evictable_.clear();
    for (const auto& [key, entry] : entries_) {
        if (entry.last_use != round_) evictable_.emplace_back(entry.last_use, key);
    }
    std::sort(evictable_.rbegin(), evictable_.rend());

    for (std::size_t first = 0; first < missing.size(); first += meshes_read_at_once) {
        std::vector<MeshData> meshes(std::min(meshes_read_at_once, missing.size() - first));
        base::parallel_for(
            meshes.size(), [&](std::size_t i) { meshes[i] = read(missing[first + i]); },
            std::min<std::size_t>(base::core_count(), meshes.size() / meshes_for_a_thread + 1));
        for (std::size_t i = 0; i < meshes.size(); ++i) {
            const base::ByteView bytes = *meshes[i].bytes;
            const std::size_t vertex_bytes = meshes[i].vertex_count * vertices_.element_size;
            entries_[missing[first + i]] = {.first_vertex = store(vertices_, bytes.first(vertex_bytes)),
                                            .first_index = store(indices_, bytes.subspan(vertex_bytes)),
                                            .vertex_count = meshes[i].vertex_count,
                                            .index_count = meshes[i].index_count,
                                            .last_use = round_};
        }
    }
}

// A freed range can be written at once: the device orders writes after the frames that read it.
std::uint64_t MeshArena::store(Pool& pool, base::ByteView bytes) {
    const std::uint64_t count = bytes.size() / pool.element_size;
    for (;;) {
        if (const auto offset = pool.ranges.allocate(count)) {
            device_.write(pool.buffer, *offset * pool.element_size, bytes);
            return *offset;
        }
        if (pool.capacity < pool.budget) {
            grow(pool,
                 std::min(std::max({pool.capacity * 2, pool.capacity + count, first_capacity}), pool.budget));
        } else if (!evict_oldest()) {
            grow(pool, pool.capacity + std::max(count, pool.capacity / 4));
        }
    }
}

bool MeshArena::evict_oldest() {
    if (evictable_.empty()) return false;
    const Entry entry = entries_.extract(evictable_.back().second).mapped();
    evictable_.pop_back();
    vertices_.ranges.release(entry.first_vertex, entry.vertex_count);
    indices_.ranges.release(entry.first_index, entry.index_count);
    ++evictions_;
    return true;
}

void MeshArena::grow(Pool& pool, std::uint64_t capacity) {
    rhi::Buffer larger = device_.create_buffer({.name = pool.name, .size = capacity * pool.element_size});
    if (pool.buffer) device_.copy({.buffer = pool.buffer}, larger, 0);
    pool.buffer = std::move(larger);
    pool.ranges.release(pool.capacity, capacity - pool.capacity);
    pool.capacity = capacity;
}

rhi::IndexedDraw MeshArena::draw_of(Key key) const {
    const Entry& entry = entries_.at(key);
    return {.indices = entry.index_count,
            .first_index = static_cast<std::uint32_t>(entry.first_index),
            .vertex_offset = static_cast<std::int32_t>(entry.first_vertex)};
}

void MeshArena::bind(rhi::PassEncoder& pass) const {
    pass.set_vertices({.buffer = vertices_.buffer});
    pass.set_indices({.buffer = indices_.buffer});
}

}  // namespace acrender::render
