// Each kind of input, taken as far as the commands take it. The seeded tests and libFuzzer share these.
#pragma once

#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/rhi/device.hpp"

namespace acrender::fuzz {

// A reader returns, or refuses its input with exit 2. Any other exception is a finding.
struct Reader {
    std::string_view kind;
    bool is_json = false;
    // `folder` holds the files that the kind's seeds name, and is the reader's to write in.
    void (*read)(base::ByteView input, const base::Path& folder) = nullptr;
};

std::span<const Reader> readers();
const Reader& reader_of(std::string_view kind);

// Fits rhi::DeviceFactory.
std::unique_ptr<rhi::Device> open_recording(std::string_view backend, const rhi::DeviceOptions& options);

// Replaces one string or number with an extreme value or with another from the same text. The JSON stays
// well formed, so the damage gets past the parser.
void swap_json_value(base::Bytes& text, base::Random& random);

}  // namespace acrender::fuzz
