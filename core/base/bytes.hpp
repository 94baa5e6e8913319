// Names for runs of bytes, and views of other data as bytes.
#pragma once

#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

namespace acrender::base {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

// The bytes of a string, vector, array or span.
template <class Range>
ByteView bytes_of(const Range& range) {
    return {reinterpret_cast<const std::uint8_t*>(std::data(range)),
            std::size(range) * sizeof(*std::data(range))};
}

inline std::string_view text_of(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace acrender::base
