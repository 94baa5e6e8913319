// Content hashes that are the same on every machine and in every release.
#pragma once

#include <string>

#include "core/base/bytes.hpp"

namespace acrender::base {

// XXH3, 64 bits.
std::uint64_t hash(ByteView bytes, std::uint64_t seed = 0);

// Sixteen hexadecimal digits.
std::string hex(std::uint64_t value);

}  // namespace acrender::base
