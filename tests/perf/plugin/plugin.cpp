// Stands in for a driver that is written in C++.
#include <sstream>
#include <vector>

extern "C" [[gnu::visibility("default")]] std::size_t allocate_in_plugin(std::size_t size) {
    std::ostringstream stream;
    for (const char letter : std::vector<char>(size, 'x')) stream << letter;
    return stream.str().size();
}
