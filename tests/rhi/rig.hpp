// A recording device with the few resources that most tests need.
#pragma once

#include <algorithm>
#include <catch2/catch.hpp>
#include <rhi_tests_shaders.hpp>

#include "backends/recording/recording.hpp"
#include "tests/support/environment.hpp"

namespace acrender::rhi {

struct Rig : backends::recording::Recorder {
    using Recorder::Recorder;

    RenderTarget target(Format format = Format::rgba8, std::uint32_t levels = 1, std::uint32_t samples = 1) {
        return device.create_target({.name = "target",
                                     .format = format,
                                     .width = 8,
                                     .height = 8,
                                     .levels = levels,
                                     .samples = samples});
    }
    Texture texture() {
        Texture made = device.create_texture({.name = "texture"});
        device.write({made}, base::Bytes(4));
        return made;
    }
    static PipelineDescription pipeline(const PassFormats& formats) {
        return {.name = "shade",
                .vertex = &shaders::cover_vert,
                .fragment = &shaders::shade_frag,
                .formats = formats};
    }
    PassDescription pass() const { return {.name = "pass", .color = {{{.target = color}}}}; }

    // Submits a frame of one pass, in which `record` finds a pipeline and indices bound.
    template <class Record>
    void in_pass(const Record& record) {
        in_pass(pass(), record);
    }
    template <class Record>
    void in_pass(const PassDescription& description, const Record& record) {
        Frame frame = device.begin_frame();
        PassEncoder encoder = frame.begin_pass(description);
        encoder.set_pipeline(device.pipeline(pipeline(encoder.formats())));
        encoder.set_indices({indices});
        record(encoder);
        encoder.end();
        frame.submit();
    }
    void run(const PassDescription& description) {
        in_pass(description, [](PassEncoder&) {});
    }
    void empty_frame() { device.begin_frame().submit(); }

    std::ptrdiff_t count(std::string_view start) const {
        return std::ranges::count_if(log.calls,
                                     [&](const std::string& call) { return call.starts_with(start); });
    }

    RenderTarget color = target();
    Sampler sampler = device.create_sampler({});
    Buffer indices = device.create_buffer({"indices", 1024});
};

}  // namespace acrender::rhi
