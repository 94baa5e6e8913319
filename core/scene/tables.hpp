// Records as FlatBuffers tables. A lazy value is a chunk of its own, which its table names by number.
#pragma once

#include "core/scene/chunks.hpp"
#include "core/scene/fields.hpp"

namespace acrender::scene {

// Keeps a chunk and gives its number.
using ChunkSink = std::function<std::uint32_t(SharedBytes chunk, Kind kind)>;

SharedBytes encode_table(const Type& type, const void* record, const ChunkSink& sink);

// Reads the table in a chunk over `record`, to whose lists it appends. The memory that this takes comes
// off `budget`. Values are not validated.
void decode_table(const std::shared_ptr<const ChunkReader>& file, std::uint32_t chunk, const Type& type,
                  void* record, std::size_t& budget);

}  // namespace acrender::scene
