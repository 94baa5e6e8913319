// Puts checksums right, so that damage reaches the code behind them.
#pragma once

#include "core/base/files.hpp"

namespace acrender::fuzz {

// Each chunk's CRC, and the Adler-32 of the pixels.
base::Bytes with_png_checksums(base::ByteView png);

// Those of the header, and of the directory and chunks of the last segment.
base::Bytes with_scene_checksums(base::ByteView file);

// Writes a scene file from its uncompressed chunks, with `chunk_end` between them. The last is the index.
inline constexpr std::string_view chunk_end = "<end of chunk>";
void write_scene_chunks(base::ByteView chunks, const base::Path& path);

}  // namespace acrender::fuzz
