// Frames in flight: rings, uploads, retirement, and devices side by side.
#include <set>
#include <thread>

#include "tests/conformance/rig.hpp"

namespace acrender::conformance {

namespace {

// Submits a frame that fills `target`, without waiting for it.
Readback submit_fill(Rig& rig, TextureHandle target, const Painting& painting) {
    Frame frame = rig.device.begin_frame();
    rig.paint(frame, {.color = {{{target}}}}, painting);
    Readback readback = frame.read_back({target});
    frame.submit();
    return readback;
}

Painting color_from(BufferRange range) {
    return [range](Painter& painter) {
        painter.use({.vertex = &attribute_vert,
                     .attributes = {{{.format = VertexFormat::float4, .per_instance = true}}},
                     .instance_stride = sizeof(Color)});
        painter.pass.set_instances(range);
        painter.pass.draw({.vertices = 3});
    };
}

Color numbered(std::size_t n) { return from_bytes(n, 255 - n, 7); }

void expect_numbered(Rig& rig, const std::vector<Readback>& readbacks) {
    for (std::size_t n = 0; n < readbacks.size(); ++n)
        expect(rig.device.read(readbacks[n]), everywhere(numbered(n)));
}

}  // namespace

TEST_CASE("ring memory is not reused or moved while a frame can read it") {
    Rig rig;
    const RenderTarget color = rig.target();
    std::vector<Readback> readbacks;
    std::uint64_t warm_memory = 0;
    for (std::size_t n = 0; n < 48; ++n) {
        readbacks.push_back(submit_fill(rig, color, [&](Painter& painter) {
            const auto early = painter.frame.allocate<Color>(1);
            // Uneven sizes, of which the largest outgrow the ring in mid-pass.
            const auto bulk = painter.frame.allocate<Color>(1 + n % 7 * 50'000);
            early.items[0] = numbered(n);
            bulk.items.front() = bulk.items.back() = white;
            color_from(early.range)(painter);
        }));
        if (n == 23) warm_memory = rig.device.counters().memory_bytes;
    }
    CHECK(rig.device.counters().memory_bytes < warm_memory + (8 << 20));
    expect_numbered(rig, readbacks);
}

TEST_CASE("writes and copies between frames take effect in order") {
    Rig rig;
    const RenderTarget color = rig.target();
    const Buffer first = rig.device.create_buffer({.size = 64});
    const Buffer second = rig.device.create_buffer({.size = 64});
    std::vector<Readback> readbacks;
    for (std::size_t n = 0; n < 8; ++n) {
        rig.device.write(first, 16, base::bytes_of(white));
        rig.device.write(first, 16, base::bytes_of(numbered(n)));
        rig.device.copy({first, 16, 16}, second, 32);
        rig.device.write(first, 16, base::bytes_of(black));
        readbacks.push_back(submit_fill(rig, color, color_from({second, 32})));
    }
    expect_numbered(rig, readbacks);
}

TEST_CASE("uploads larger than any staging ring arrive whole") {
    Rig rig;
    const RenderTarget color = rig.target();
    constexpr std::size_t spacing = (2 << 20) + sizeof(Color);
    constexpr std::size_t marks = 26;  // the first value, the last, and others evenly between
    std::vector<Color> values((marks - 1) * spacing / sizeof(Color) + 1, green);
    for (std::size_t n = 0; n < marks; ++n) values[n * spacing / sizeof(Color)] = numbered(n);
    const Buffer buffer = rig.device.create_buffer({.size = values.size() * sizeof(Color)});
    rig.device.write(buffer, 0, base::bytes_of(values));
    std::vector<Readback> readbacks(marks);
    for (std::size_t n = 0; n < marks; ++n)
        readbacks[n] = submit_fill(rig, color, color_from({buffer, n * spacing}));
    expect_numbered(rig, readbacks);
}

TEST_CASE("a texture may be rewritten, or dropped and its slot reused, while frames are in flight") {
    Rig rig;
    const bool rewrite = GENERATE(true, false);
    const RenderTarget color = rig.target();
    const Sampler sampler = rig.device.create_sampler({});
    const Texture kept = rig.texture(4, everywhere(white));
    std::vector<Readback> readbacks;
    std::set<std::uint32_t> slot_indices;
    for (std::size_t n = 0; n < 24; ++n) {
        Texture fresh = rig.texture(4, everywhere(numbered(n)));
        if (rewrite) rig.write({kept}, everywhere(numbered(n)));
        readbacks.push_back(submit_fill(rig, color, [&](Painter& painter) {
            const TextureSlot slot = rig.device.create_slot(rewrite ? kept : fresh, sampler);
            slot_indices.insert(slot.handle().index);
            painter.use({.fragment = &textured_frag});
            painter.pass.set_textures({slot, rig.device.white_slot()});
            painter.fill();
            fresh = {};
        }));
    }
    expect_numbered(rig, readbacks);
    CHECK(slot_indices.size() < 24);
}

TEST_CASE("retirement gives back every handle and runs deferred actions in order") {
    Rig rig;
    rig.device.wait_idle();
    const std::uint64_t handles = rig.device.counters().live_handles;
    std::vector<int> order;
    {
        Frame frame = rig.device.begin_frame();
        const RenderTarget color = rig.target();
        const Buffer buffer = rig.device.create_buffer({.size = 4096});
        rig.paint(frame, {.color = {{{color}}}});
        rig.device.defer([&] { order.push_back(1); });
        rig.device.defer([&] { order.push_back(2); });
        CHECK(order.empty());
        CHECK(rig.device.counters().live_handles == handles + 2);
        frame.submit();
    }
    rig.device.wait_idle();
    CHECK(order == std::vector{1, 2});
    CHECK(rig.device.counters().live_handles == handles);
}

TEST_CASE("an abandoned frame leaves the device usable") {
    Rig rig;
    const RenderTarget color = rig.target();
    {
        Frame frame = rig.device.begin_frame();
        Painter painter(rig.device, frame, {.name = "abandoned", .color = {{{color}}}});
        painter.fill(red);
    }
    rig.paint({.color = {{{color}}}}, [](Painter& painter) { painter.box({0, 0, 4, 8}, green); });
    rig.expect({color}, boxed({0, 0, 4, 8}, green));
}

TEST_CASE("two devices take turns on one thread, even inside their passes") {
    Rig rig;
    auto other_device = test::open_driver(rig.driver);
    const RenderTarget ours = rig.target();
    {
        Rig other(rig, *other_device);
        const RenderTarget theirs = other.target();
        rig.paint({.color = {{{ours}}}}, [&](Painter& outer) {
            other.paint({.color = {{{theirs}}}}, [&](Painter& inner) {
                inner.fill(blue);
                outer.fill(red);
                inner.box({0, 0, 2, 2}, green);
            });
            outer.box({6, 6, 8, 8}, white);
        });
        other.expect({theirs}, boxed({0, 0, 2, 2}, green, everywhere(blue)));
    }
    other_device.reset();
    rig.expect({ours}, boxed({6, 6, 8, 8}, white, everywhere(red)));
}

TEST_CASE("a device may be opened, used and closed on a different thread each") {
    Rig rig;
    std::unique_ptr<Device> device;
    std::thread([&] { device = test::open_driver(rig.driver); }).join();
    Rig other(rig, *device);
    const RenderTarget theirs = other.target();
    const RenderTarget ours = rig.target();
    Readback readback;
    std::thread worker(
        [&] { readback = submit_fill(other, theirs, [](Painter& painter) { painter.fill(green); }); });
    rig.paint({.color = {{{ours}}}}, [](Painter& painter) { painter.fill(red); });
    worker.join();
    expect(device->read(readback), everywhere(green));
    rig.expect({ours}, everywhere(red));
}

TEST_CASE("timers report each frame, pass and scope, one inside the other") {
    Rig shared;
    const auto device = test::open_driver(shared.driver, {.timers = true});
    Rig rig(shared, *device);
    const RenderTarget color = rig.target();
    for (int n = 0; n < 4; ++n) {
        rig.paint({.name = "world", .color = {{{color}}}}, [](Painter& painter) {
            const auto scope = painter.pass.scope("terrain");
            painter.fill();
        });
    }
    device->wait_idle();
    std::vector<GpuTime> times;
    device->take_gpu_times(times);
    REQUIRE(times.size() == 12);
    for (std::size_t i = 0; i < times.size(); ++i) {
        CHECK(times[i].frame == times[0].frame + i / 3);
        CHECK(times[i].depth == i % 3);
        CHECK(times[i].duration_ms >= 0);
        CHECK(times[i].duration_ms < 60'000);
    }
    CHECK(times[1].name == "world");
    CHECK(times[2].name == "terrain");
}

}  // namespace acrender::conformance
