// Whole inputs of each kind, made by the product itself.
#pragma once

#include "core/base/files.hpp"

namespace acrender::fuzz {

// Writes the files that the seeds name into `folder`.
std::vector<base::Bytes> make_seeds(std::string_view kind, const base::Path& folder);

}  // namespace acrender::fuzz
