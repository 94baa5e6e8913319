// A Vulkan device, and one pair of shaders to draw with.
#pragma once

#include <catch2/catch.hpp>
#include <cstring>
#include <vulkan_tests_shaders.hpp>

#include "backends/vulkan/vulkan.hpp"
#include "core/rhi/device.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/environment.hpp"

namespace acrender::vulkan_test {

using namespace rhi;
using Words = std::vector<std::uint32_t>;

// What shade.frag reads.
enum Source : std::uint8_t { from_slot, from_storage, from_uniform, from_input, from_cube, from_samples };

inline DeviceOptions validated() { return {.validate = test::validation_wanted()}; }

struct Rig {
    explicit Rig(const DeviceOptions& options = validated(), std::uint64_t without_barrier = 0)
        : device(backends::vulkan::open_without_barrier(options, without_barrier), options) {}

    RenderTarget target(std::uint32_t size) {
        return device.create_target(
            {.name = "target", .format = Format::rgba8, .width = size, .height = size});
    }
    void cover(PassEncoder& pass, Source source) {
        pass.set_pipeline(device.pipeline(
            {.vertex = &shaders::cover_vert, .fragment = &shaders::shade_frag, .formats = pass.formats()}));
        pass.set_push_constants(
            {.render_pass = source, .scalar_a = static_cast<float>(pass.state().viewport.width)});
        pass.draw({.vertices = 3});
    }
    Words finish(Frame& frame, TextureHandle result) {
        const Readback readback = frame.read_back({result});
        frame.submit();
        const base::ByteView bytes = device.read(readback).bytes;
        Words words(bytes.size() / 4);
        std::memcpy(words.data(), bytes.data(), bytes.size());
        return words;
    }
    // Draws a square from `source`, with `storage` bound if there is one.
    Words draw(std::uint32_t size, Source source, BufferHandle storage = {}) {
        const RenderTarget result = target(size);
        Frame frame = device.begin_frame();
        auto pass = frame.begin_pass({.name = "draw", .color = {{{.target = result}}}});
        if (storage) pass.set_storage(0, {storage});
        cover(pass, source);
        pass.end();
        return finish(frame, result);
    }

    Device device;
};

}  // namespace acrender::vulkan_test
