#include "core/base/hash.hpp"

#include <xxhash.h>

#include "core/base/text.hpp"

namespace acrender::base {

std::uint64_t hash(ByteView bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string hex(std::uint64_t value) { return base::format("{:016x}", value); }

}  // namespace acrender::base
