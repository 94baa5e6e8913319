// Compresses one strip of a PNG so that it can be decompressed alone.
//
// Filtered frames have few repeats other than runs of one byte. Looking for nothing else is several
// times faster than any library's lowest level, and the files are about as small.
#pragma once

#include "core/base/bytes.hpp"

namespace acrender::image {

// Appends one DEFLATE block, then an empty stored block, which ends on a byte boundary.
void deflate_strip(base::ByteView strip, base::Bytes& out);

}  // namespace acrender::image
