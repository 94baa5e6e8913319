// libFuzzer's entry points. ACRENDER_FUZZ names the kind, and the working directory holds its files.
#include <algorithm>
#include <cstdlib>

#include "core/base/error.hpp"
#include "tests/fuzz/readers/readers.hpp"

using namespace acrender;

namespace {

const fuzz::Reader& reader() {
    const char* kind = std::getenv("ACRENDER_FUZZ");
    return fuzz::reader_of(kind != nullptr ? kind : "");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
    base::Random random(seed);
    if (!reader().is_json || random.below(4) == 0) return LLVMFuzzerMutate(data, size, room);
    base::Bytes text(data, data + size);
    fuzz::swap_json_value(text, random);
    if (text.size() > room) return size;
    std::copy(text.begin(), text.end(), data);
    return text.size();
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const fuzz::Reader& chosen = reader();
    try {
        chosen.read({data, size}, ".");
    } catch (const base::Error& error) {
        if (error.code() != base::ExitCode::bad_input) throw;
    }
    return 0;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
