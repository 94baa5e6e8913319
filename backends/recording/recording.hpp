// A backend without a driver. It records calls in order over real memory, for tests of renderers.
//
//     recording::Recorder recorder;
//     draw_something(recorder.device);
//     CHECK(recorder.log.draws.at(0).state.dynamic.cull == rhi::Cull::back);
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "core/rhi/backend.hpp"
#include "core/rhi/device.hpp"

namespace acrender::backends::recording {

// One draw, or one command of a multi-draw.
struct RecordedDraw {
    std::size_t pass = 0;  // a position in Log::passes
    std::size_t call = 0;  // commands that went through one API call share it
    std::string scope = {};
    std::string label = {};
    bool indexed = false;
    rhi::IndexedDraw command = {};  // a plain draw has its vertices in `indices` and `first_index`
    std::uint32_t draw_index = 0;   // the shader's DRAW_INDEX
    std::uint32_t changes = 0;      // rhi::changed bits
    rhi::PipelineDescription pipeline = {};
    rhi::DrawState state = {};
};

struct Log {
    std::vector<std::string> calls;  // every call but draws' state, such as "begin_pass world"
    std::vector<rhi::Pass> passes;
    std::vector<RecordedDraw> draws;
    std::vector<base::Bytes> buffers;  // by handle index

    // What a bound range holds. Ring memory keeps a frame's data until frames_in_flight more have begun.
    template <class T>
    std::vector<T> read(rhi::BufferRange range) const {
        const base::Bytes& buffer = buffers.at(range.buffer.index);
        std::vector<T> items((range.size != 0 ? range.size : buffer.size() - range.offset) / sizeof(T));
        std::memcpy(static_cast<void*>(items.data()), buffer.data() + range.offset, items.size() * sizeof(T));
        return items;
    }

    // Forgets the calls, passes and draws.
    void clear() {
        calls.clear();
        passes.clear();
        draws.clear();
    }

    bool enabled = true;  // without it, steady frames allocate nothing
};

// It has the texture table unless `options.plain_textures` is set, and offers 1, 2, 4 and 8 samples. A frame
// finishes only when it is waited for, and readbacks hold zeros. `log` must outlive the backend.
std::unique_ptr<rhi::Backend> open(Log& log, const rhi::DeviceOptions& options);

struct Recorder {
    explicit Recorder(const rhi::DeviceOptions& options = {}) : device(open(log, options), options) {}

    Log log;
    rhi::Device device;
};

}  // namespace acrender::backends::recording
