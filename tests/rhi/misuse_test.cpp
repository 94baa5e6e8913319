// Each named rule, broken in each way that it can be.
#include "core/rhi/observer.hpp"
#include "tests/rhi/rig.hpp"

using namespace acrender;
using namespace acrender::rhi;

namespace {

// The rule that `action` breaks.
std::string rule_of(const std::function<void()>& action) {
    const base::Error error = test::error_of(action);
    CHECK(error.code() == base::ExitCode::run_broke);
    const std::string message = error.what();
    const std::size_t start = message.find('[') + 1;
    return message.substr(start, message.find(']') - start);
}

struct Misuse : Rig {
    std::string rule_in_pass(const std::function<void(PassEncoder&)>& action) {
        return rule_of([&] { in_pass(action); });
    }
    std::string rule_in_frame(const std::function<void(Frame&)>& action) {
        return rule_of([&] {
            Frame frame = device.begin_frame();
            action(frame);
        });
    }
    std::string rule_of_pass(const PassDescription& description) {
        return rule_of([&] { run(description); });
    }
    std::string rule_of_slot(SlotHandle slot) {
        return rule_in_pass([&](PassEncoder& encoder) {
            encoder.set_textures({slot, device.white_slot()});
            encoder.draw({3});
        });
    }
    // For a pipeline that takes 8 bytes from each 16-byte vertex and each 8-byte instance.
    void use_attributes(PassEncoder& encoder) {
        PipelineDescription description = pipeline(encoder.formats());
        description.attributes = {{{VertexFormat::float2}, {VertexFormat::float2, 0, true}}};
        description.vertex_stride = 16;
        description.instance_stride = 8;
        encoder.set_pipeline(device.pipeline(description));
    }
};

}  // namespace

TEST_CASE_METHOD(Misuse, "a handle is stale once its owner is gone, though its index is used again") {
    const BufferHandle gone = device.create_buffer({"gone", 16});
    device.wait_idle();
    const Buffer successor = device.create_buffer({"successor", 16});
    REQUIRE(successor.handle().index == gone.index);
    CHECK(rule_of([&] { device.write(gone, 0, base::Bytes(4)); }) == "stale-handle");
    CHECK(rule_in_pass([](PassEncoder& encoder) { encoder.set_vertices({}); }) == "stale-handle");
}

TEST_CASE_METHOD(Misuse,
                 "another device's handle, an earlier frame's ring and a slot's dead texture are stale") {
    Rig other;
    CHECK(rule_of_pass(other.pass()) == "stale-handle");

    const BufferRange old = device.begin_frame().upload_value(1);
    empty_frame();
    CHECK(rule_in_pass([&](PassEncoder& encoder) { encoder.set_storage(0, old); }) == "stale-handle");

    const TextureSlot slot = device.create_slot(texture(), sampler);
    CHECK(rule_of_slot(slot) == "stale-handle");
}

TEST_CASE_METHOD(Misuse, "descriptions that make no sense are refused") {
    const std::vector<TextureDescription> textures = {{.format = Format::none},
                                                      {.width = 0},
                                                      {.width = 4, .levels = 4},
                                                      {.format = Format::bc1},
                                                      {.width = 2, .levels = 2, .samples = 4},
                                                      {.width = 2, .layers = 6, .cube = true}};
    for (const TextureDescription& bad : textures) {
        CHECK(rule_of([&] { (void)device.create_target(bad); }) == "bad-description");
    }
    CHECK(rule_of([&] { (void)device.create_texture({.format = Format::depth}); }) == "bad-description");
    CHECK(rule_of([&] { (void)device.create_buffer({}); }) == "bad-description");

    std::vector pipelines(7, pipeline({.color = {Format::rgba8}}));
    pipelines[0].vertex = nullptr;
    pipelines[1].attributes[0].format = VertexFormat::float1;
    pipelines[2].formats = {};
    pipelines[3].formats.color[2] = Format::rgba8;
    pipelines[4].formats.depth = Format::r32f;
    pipelines[5].attributes[0] = {VertexFormat::float1, 2};
    pipelines[5].vertex_stride = 8;
    pipelines[6].attributes[0] = {VertexFormat::snorm16x4, 2, true};
    pipelines[6].instance_stride = 11;
    for (const PipelineDescription& bad : pipelines)
        CHECK(rule_of([&] { device.pipeline(bad); }) == "bad-description");

    CHECK(rule_of_pass({}) == "bad-description");
    CHECK(rule_of_pass({.color = {{{}, {.target = color}}}}) == "bad-description");
}

TEST_CASE_METHOD(Misuse, "calls out of order are refused, and the device stays usable") {
    CHECK(rule_in_frame([&](Frame&) { empty_frame(); }) == "second-open-frame");
    CHECK(rule_in_frame([&](Frame&) { device.write(indices, 0, base::Bytes(4)); }) == "between-frames-only");
    CHECK(rule_in_frame([](Frame& frame) {
              frame.submit();
              frame.upload_value(1);
          }) == "frame-ended");
    const auto with_pass = [&](const std::function<void(Frame&)>& action) {
        return rule_in_frame([&](Frame& frame) {
            const PassEncoder encoder = frame.begin_pass(pass());
            action(frame);
        });
    };
    CHECK(with_pass([&](Frame& frame) { (void)frame.begin_pass(pass()); }) == "second-open-pass");
    CHECK(with_pass([&](Frame& frame) { (void)frame.read_back({color}); }) == "between-passes-only");
    CHECK(with_pass([](Frame& frame) { frame.submit(); }) == "between-passes-only");
    CHECK(rule_in_frame([&](Frame& frame) {
              PassEncoder first = frame.begin_pass(pass());
              first.end();
              const PassEncoder second = frame.begin_pass(pass());
              first.set_cull(Cull::back);
          }) == "pass-ended");

    run(pass());
    CHECK(count("begin_pass") == count("end_pass"));
    CHECK(count("begin_frame") == count("submit"));
}

TEST_CASE_METHOD(Misuse, "a pass's attachments must fit together") {
    const RenderTarget small = device.create_target({.format = Format::rgba8});
    const RenderTarget depth = target(Format::depth);
    const RenderTarget multisampled = target(Format::rgba8, 1, 4);
    const RenderTarget other = target(Format::rgba16f);
    const Texture plain = texture();
    const std::vector<PassDescription> passes = {{.color = {{{.target = color}, {.target = small}}}},
                                                 {.color = {{{.target = color}, {.target = multisampled}}}},
                                                 {.color = {{{.target = color}, {.target = color}}}},
                                                 {.color = {{{.target = depth}}}},
                                                 {.depth = {.target = color}},
                                                 {.color = {{{.target = plain}}}},
                                                 {.color = {{{.target = multisampled, .resolve = {other}}}}}};
    for (const PassDescription& bad : passes) CHECK(rule_of_pass(bad) == "attachment-mismatch");
}

TEST_CASE_METHOD(Misuse, "formats must match in pipelines and copies") {
    CHECK(rule_in_pass([&](PassEncoder& encoder) {
              encoder.set_pipeline(device.pipeline(pipeline({.color = {Format::rgba8}, .samples = 4})));
          }) == "format-mismatch");
    const RenderTarget other = target(Format::rgba16f);
    CHECK(rule_in_frame([&](Frame& frame) { frame.copy({color}, {other}); }) == "format-mismatch");
    const RenderTarget multisampled = target(Format::rgba8, 1, 4);
    run({.color = {{{.target = multisampled}}}});
    CHECK(rule_in_frame([&](Frame& frame) { (void)frame.read_back({multisampled}); }) == "format-mismatch");
    CHECK(rule_of([&] { device.write({multisampled}, base::Bytes(256)); }) == "format-mismatch");
}

TEST_CASE_METHOD(Misuse, "an input must have the type that the shader declares") {
    const RenderTarget multisampled = target(Format::rgba8, 1, 4);
    run({.color = {{{.target = multisampled}}}});
    PassDescription description = pass();
    description.inputs[2].target = multisampled;
    run(description);
    description.inputs[1].target = multisampled;
    CHECK(rule_of_pass(description) == "input-mismatch");
    CHECK(rule_of([&] { (void)device.create_slot(multisampled, sampler); }) == "input-mismatch");
}

TEST_CASE_METHOD(Misuse, "depth and stencil need their formats") {
    CHECK(rule_in_pass([](PassEncoder& encoder) { encoder.set_depth({.write = true}); }) ==
          "depth-without-format");
    CHECK(rule_in_pass([](PassEncoder& encoder) { encoder.clear_depth({}, 1); }) == "depth-without-format");
    const RenderTarget depth = target(Format::depth);
    CHECK(rule_of([&] {
              in_pass({.depth = {.target = depth}},
                      [](PassEncoder& encoder) { encoder.set_stencil({.pass = StencilOp::replace}); });
          }) == "stencil-without-format");
}

TEST_CASE_METHOD(Misuse, "what was not stored cannot be loaded or read, with an observer or without") {
    Observer observer;
    if (GENERATE(false, true)) device.set_observer(&observer);
    const RenderTarget lost = target();
    const TextureSlot slot = device.create_slot(lost, sampler);
    if (GENERATE(false, true)) {
        run({.color = {{{.target = lost}}}});
        run({.color = {{{.target = lost, .load = Load::load, .store = Store::discard}}}});
    }
    CHECK(rule_of_pass({.color = {{{.target = lost, .load = Load::load}}}}) == "load-without-store");
    CHECK(rule_of_pass({.color = {{{.target = color}}}, .inputs = {{{lost}}}}) == "undefined-contents");
    CHECK(rule_of_slot(slot) == "undefined-contents");
    CHECK(rule_in_frame([&](Frame& frame) { frame.copy({lost}, {color}); }) == "undefined-contents");
    CHECK(rule_in_frame([&](Frame& frame) { (void)frame.read_back({lost}); }) == "undefined-contents");
}

TEST_CASE_METHOD(Misuse, "a pass reads only the levels that it does not draw into") {
    const RenderTarget chain = target(Format::rgba8, 3);
    run({.color = {{{.target = chain}}}});
    run({.color = {{{.target = chain, .level = 1}}}, .inputs = {{{.target = chain, .levels = 1}}}});
    CHECK(rule_of_pass({.color = {{{.target = chain, .level = 1}}}, .inputs = {{{chain}}}}) ==
          "feedback-loop");
    run(pass());
    const TextureSlot slot = device.create_slot(color, sampler);
    CHECK(rule_of_slot(slot) == "feedback-loop");
}

TEST_CASE_METHOD(Misuse, "a draw's slots must be assigned, and a target's before the pass") {
    CHECK(rule_of_slot({}) == "unassigned-slot");
    const std::array<IndexedDraw, 2> draws = {{{3}, {3}}};
    const SlotHandle white = device.white_slot();
    const std::array<DrawTextures, 2> textures = {{{white, white}, {white, {}}}};
    CHECK(rule_in_pass([&](PassEncoder& encoder) {
              encoder.multi_draw({draws, textures});
          }) == "unassigned-slot");

    const RenderTarget drawn = target();
    run({.color = {{{.target = drawn}}}});
    TextureSlot slot;
    const auto draw = [&](PassEncoder& encoder) {
        if (!slot) slot = device.create_slot(drawn, sampler);
        encoder.set_textures({slot, white});
        encoder.draw({3});
    };
    CHECK(rule_in_pass(draw) == "late-slot");
    in_pass(draw);
    CHECK(log.draws.size() == 1);
}

TEST_CASE_METHOD(Misuse, "a draw needs its pipeline, indices and vertices") {
    CHECK(rule_in_frame([&](Frame& frame) { frame.begin_pass(pass()).draw({3}); }) == "missing-binding");
    CHECK(rule_in_frame([&](Frame& frame) {
              PassEncoder encoder = frame.begin_pass(pass());
              encoder.set_pipeline(device.pipeline(pipeline(encoder.formats())));
              encoder.draw_indexed({3});
          }) == "missing-binding");
    CHECK(rule_in_pass([&](PassEncoder& encoder) {
              use_attributes(encoder);
              encoder.draw({3});
          }) == "missing-binding");
    CHECK(rule_in_pass([&](PassEncoder& encoder) { encoder.set_uniform(0, {indices, 16}); }) == "misaligned");
    CHECK(rule_in_pass([&](PassEncoder& encoder) { encoder.set_indices({indices, 1}); }) == "misaligned");
}

TEST_CASE_METHOD(Misuse, "draws reach the end of what is bound, and no further") {
    in_pass([&](PassEncoder& encoder) {
        use_attributes(encoder);
        encoder.set_vertices({indices, 0, 3 * 16 + 8});
        encoder.set_instances({indices, 0, 2 * 8});
        encoder.draw({.vertices = 3, .instances = 2, .first_vertex = 1});
        encoder.draw_indexed({.indices = 12, .first_index = 500, .vertex_offset = 3});
        CHECK(rule_of([&] { encoder.draw({.vertices = 3, .first_vertex = 2}); }) == "out-of-range");
        CHECK(rule_of([&] { encoder.draw({.vertices = 3, .first_instance = 2}); }) == "out-of-range");
        CHECK(rule_of([&] { encoder.draw({.vertices = 3, .first_vertex = ~0U}); }) == "out-of-range");
        CHECK(rule_of([&] { encoder.draw_indexed({.indices = 12, .first_index = 501}); }) == "out-of-range");
        CHECK(rule_of([&] { encoder.draw_indexed({.indices = 3, .vertex_offset = 4}); }) == "out-of-range");
        CHECK(rule_of([&] { encoder.set_storage(storage_binding_count, {indices}); }) == "out-of-range");
        CHECK(rule_of([&] { encoder.set_viewport({0, 0, 1U << 20, 1}); }) == "out-of-range");
        encoder.set_viewport({16383, -32767, 16384, 1});
        CHECK(rule_of([&] { encoder.set_viewport({16384, 0, 16384, 1}); }) == "out-of-range");
    });
    CHECK(log.draws.size() == 2);
}

TEST_CASE_METHOD(Misuse, "writes and copies stay within their resources") {
    CHECK(rule_of([&] { device.write(indices, 1021, base::Bytes(4)); }) == "out-of-range");
    CHECK(rule_of([&] { device.write(indices, ~0ULL, base::Bytes(4)); }) == "out-of-range");
    CHECK(rule_of([&] { device.write({color}, base::Bytes(255)); }) == "out-of-range");
    CHECK(rule_of([&] { device.write({color, 1}, base::Bytes(256)); }) == "out-of-range");
    CHECK(rule_of([&] { device.copy({indices, 0, 8}, indices, 1020); }) == "out-of-range");
    CHECK(rule_of([&] { device.copy({indices, 0, 8}, indices, 7); }) == "overlapping-copy");
    device.copy({indices, 0, 8}, indices, 8);
}

TEST_CASE_METHOD(Misuse, "a readback needs its frame submitted, and times need timers") {
    run(pass());
    Readback readback;
    CHECK(rule_in_frame([&](Frame& frame) {
              readback = frame.read_back({color});
              device.read(readback);
          }) == "read-before-submit");
    CHECK(rule_of([&] { device.read(readback); }) == "read-before-submit");
    std::vector<GpuTime> times;
    CHECK(rule_of([&] { device.take_gpu_times(times); }) == "timers-off");
}

TEST_CASE_METHOD(Rig, "what is beyond the device is an error that names its limit") {
    const base::Error samples = test::error_of([&] { target(Format::rgba8, 1, 16); });
    CHECK(samples.code() == base::ExitCode::unsupported);
    CHECK_THAT(samples.what(), Catch::Contains("16x MSAA") && Catch::Contains("1, 2, 4, 8"));
    const base::Error size = test::error_of([&] { (void)device.create_target({.width = 16385}); });
    CHECK(size.code() == base::ExitCode::bad_input);
    CHECK_THAT(size.what(), Catch::Contains("16384"));

    std::vector<TextureSlot> slots(texture_table_size - 1);
    for (TextureSlot& slot : slots) slot = device.create_slot(color, sampler);
    CHECK_THAT(test::error_of([&] { (void)device.create_slot(color, sampler); }).what(),
               Catch::Contains("16384"));
    slots.pop_back();
    CHECK(device.create_slot(color, sampler));
}
