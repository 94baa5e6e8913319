// What a scene may hold. Ranges that belong to one field are beside it in fields.cpp.
#pragma once

#include <cstddef>

namespace acrender::scene {

inline constexpr double max_magnitude = 1e15;  // of any number, so that its square is still finite
inline constexpr std::size_t max_items = 1'000'000;
inline constexpr std::size_t max_text_bytes = 65'536;
inline constexpr std::size_t max_checkpoint_name_bytes = 200;
inline constexpr std::size_t max_scattered = 4'000'000;  // scenery places in one Contents
inline constexpr std::size_t max_particles = 1'000'000;  // in one Contents

// One blob, or the tables of one group, interior or shot, after decompression.
inline constexpr std::size_t max_blob_bytes = std::size_t{512} << 20;
inline constexpr std::size_t max_table_bytes = std::size_t{256} << 20;

}  // namespace acrender::scene
