// Small previews, so that a report of a thousand checkpoints stays one light file.
#pragma once

#include "core/image/image.hpp"

namespace acrender::gates {

// A JPEG of at most `longest` pixels a side, over grey where the image is transparent.
base::Bytes thumbnail(image::ImageView image, std::uint32_t longest);

}  // namespace acrender::gates
