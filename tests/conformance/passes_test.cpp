// Frames of several passes: what one pass leaves is what the next one finds.
#include "tests/conformance/rig.hpp"

namespace acrender::conformance {

namespace {

ColorAttachment loaded(TextureHandle target) { return {.target = target, .load = Load::load}; }

// Shows the first pass input, times `tint`.
Painting copy_input(const Color& tint = white, float level = 0) {
    return [=](Painter& painter) {
        painter.use({.fragment = &input_frag});
        painter.constants.scalar_a = level;
        painter.fill(tint);
    };
}

Painting box_of(const Box& box, const Color& color, float depth = 0) {
    return [=](Painter& painter) {
        if (painter.pass.formats().depth != Format::none) painter.pass.set_depth({Compare::less, true});
        painter.box(box, color, depth);
    };
}

// Runs `test` with a rig for each driver and each sample count that it offers from `least` up.
void at_each_sample_count(std::uint32_t least, const std::function<void(Rig&, std::uint32_t)>& test) {
    Rig rig;
    REQUIRE(rig.device.capabilities().sample_counts.back() >= 4);
    for (const std::uint32_t samples : rig.device.capabilities().sample_counts) {
        CAPTURE(samples);
        if (samples >= least) test(rig, samples);
    }
}

// Checks a colour target of any sample count.
void expect_resolved(Rig& rig, TextureHandle target, const Formula& formula, float tolerance = 0.6F * step) {
    if (rig.device.describe(target).samples == 1) return rig.expect({target}, formula, tolerance);
    const RenderTarget resolved = rig.target(rig.device.describe(target).format);
    rig.paint({.color = {{{.target = target, .load = Load::load, .resolve = {resolved}}}}});
    rig.expect({resolved}, formula, tolerance);
}

}  // namespace

TEST_CASE("colour, depth and stencil that were stored are loaded by later passes and frames") {
    at_each_sample_count(1, [](Rig& rig, std::uint32_t samples) {
        const RenderTarget color = rig.target(Format::rgba8, samples);
        const RenderTarget depth = rig.target(Format::depth_stencil, samples);
        const DepthAttachment kept = {.target = depth, .load = Load::load};
        {
            Frame frame = rig.device.begin_frame();
            rig.paint(frame, {.color = {{{.target = color, .load = Load::discard}}}, .depth = {depth}},
                      [](Painter& painter) {
                          painter.fill(blue);
                          box_of({0, 0, 8, 2}, red, 0.25F)(painter);
                      });
            rig.paint(frame, {.depth = kept}, [](Painter& painter) {
                painter.pass.set_stencil({.reference = 3, .pass = StencilOp::replace});
                painter.box({2, 0, 6, 8}, white);
            });
            frame.submit();
        }
        rig.paint({.color = {loaded(color)},
                   .depth = {.target = depth, .load = Load::load, .store = Store::discard}},
                  [](Painter& painter) {
                      painter.pass.set_stencil({.compare = Compare::equal, .reference = 3});
                      box_of({0, 0, 8, 8}, green, 0.5F)(painter);
                  });
        expect_resolved(rig, color, boxed({0, 0, 8, 2}, red, boxed({2, 0, 6, 8}, green, everywhere(blue))));
    });
}

// At every count, half of the standard sample positions lie on each side of a pixel's middle.
TEST_CASE("a resolve gives the mean of the samples in linear light, whatever the scissor") {
    at_each_sample_count(2, [](Rig& rig, std::uint32_t samples) {
        for (const Format format : {Format::rgba8, Format::rgba8_srgb, Format::rgba16f}) {
            CAPTURE(format);
            const RenderTarget color = rig.target(format, samples);
            const RenderTarget resolved = rig.device.create_target(
                {.format = format, .width = 16, .height = 16, .layers = 2, .levels = 2});
            const Subresource into = {.target = resolved, .layer = 1, .level = 1};
            rig.paint(
                {.color = {{{.target = color, .store = Store::discard, .clear = black, .resolve = into}}}},
                [](Painter& painter) {
                    painter.box({0, 0, 3.49F, 4}, red);
                    painter.pass.set_scissor({0, 0, 1, 1});
                    painter.fill(red);
                });
            const Color half = mix(black, red, 0.5F);
            rig.expect(into,
                       boxed({0, 0, 3, 4}, red,
                             boxed({3, 0, 4, 4}, format == Format::rgba8_srgb ? to_srgb(half) : half,
                                   everywhere(black))),
                       1.5F * step);
        }
    });
}

TEST_CASE("four samples lie at the standard positions") {
    Rig rig;
    const RenderTarget color = rig.target(Format::rgba8, 4);
    // Each of the first four pixels gets a square round one position; the next four, round its mirror image.
    const std::array<float, 4> heights = {0.625F, 0.125F, 0.875F, 0.375F};
    rig.paint({.color = {{{color}}}}, [&](Painter& painter) {
        for (int n = 0; n < 8; ++n) {
            const float x = n + 0.125F + 0.25F * (n % 4);
            const float y = n < 4 ? heights[n] : 1 - heights[n - 4];
            painter.box({x - 0.0625F, y - 0.0625F, x + 0.0625F, y + 0.0625F}, white);
        }
    });
    expect_resolved(rig, color, boxed({0, 0, 4, 1}, mix(nothing, white, 0.25F)), step);
}

TEST_CASE("a layered depth-only pass fills each layer, and a later pass reads them") {
    Rig rig;
    const RenderTarget depth =
        rig.device.create_target({.format = Format::depth, .width = 8, .height = 8, .layers = 3});
    rig.paint({.depth = {depth}, .layers = 3}, [](Painter& painter) {
        painter.use({.vertex = &layered_vert});
        painter.pass.set_depth({Compare::less, true});
        painter.box({0, 0, 2, 4}, white, 0.25F, 3);
    });
    // A pass into one layer leaves the others alone.
    rig.paint({.depth = {.target = depth, .layer = 1, .clear = 0.5F}}, box_of({1, 0, 3, 4}, white, 0.375F));
    const RenderTarget shown = rig.target(Format::r32f);
    for (std::uint32_t layer = 0; layer < 3; ++layer) {
        CAPTURE(layer);
        const auto n = static_cast<float>(layer);
        const Formula expected =
            boxed({n, 0, n + 2, 4}, scalar(0.25F + n / 8), everywhere(scalar(layer == 1 ? 0.5F : 1)));
        rig.expect({depth, layer}, expected, 1e-6F);
        rig.paint({.color = {{{shown}}}, .inputs = {{{depth}}}}, [&](Painter& painter) {
            painter.use({.fragment = &input_frag});
            painter.map({0, 0, n}, {1, 0}, {0, 1});
        });
        rig.expect({shown}, expected, 1e-6F);
    }
}

TEST_CASE("four attachments each take their own clear and output") {
    at_each_sample_count(1, [](Rig& rig, std::uint32_t samples) {
        const std::array<RenderTarget, 4> targets = {
            rig.target(Format::rgba8, samples), rig.target(Format::rgba16f, samples),
            rig.target(Format::rgba8_srgb, samples), rig.target(Format::rgba8, samples)};
        const std::array<Color, 4> clears = {red, green, blue, white};
        PassDescription pass;
        for (int n = 0; n < 4; ++n) pass.color[n] = {.target = targets[n], .clear = clears[n]};
        const Color values = {0.2F, 0.4F, 0.6F, 0.8F};
        rig.paint(pass, box_of({0, 0, 4, 4}, values));
        for (int n = 0; n < 4; ++n) {
            Color turned = values;
            std::rotate(turned.begin(), turned.begin() + n, turned.end());
            expect_resolved(rig, targets[n],
                            boxed({0, 0, 4, 4}, n == 2 ? to_srgb(turned) : turned, everywhere(clears[n])),
                            step);
        }
    });
}

TEST_CASE("light adds up past 1 on a loaded RGBA16F target") {
    at_each_sample_count(1, [](Rig& rig, std::uint32_t samples) {
        const RenderTarget light = rig.target(Format::rgba16f, samples);
        Frame frame = rig.device.begin_frame();
        rig.paint(frame, {.color = {{{.target = light, .clear = {0.5F, -2, 100, 1}}}}});
        for (int n = 0; n < 4; ++n) {
            rig.paint(frame, {.color = {loaded(light)}}, [&](Painter& painter) {
                painter.use({.blend = Blend::additive});
                painter.box({2.0F * n, 0, 8, 8}, {3, 0.25F, 16, 1});
            });
        }
        frame.submit();
        expect_resolved(rig, light, [](int x, int) {
            const int lights = x / 2 + 1;
            return Color{0.5F + 3 * lights, -2 + 0.25F * lights, 100.0F + 16 * lights, 1};
        });
    });
}

TEST_CASE("a shader resolves multisampled colour and depth, and writes depth") {
    at_each_sample_count(2, [](Rig& rig, std::uint32_t samples) {
        for (const Format format : {Format::depth, Format::depth_stencil}) {
            const RenderTarget colors = rig.target(Format::rgba8, samples);
            const RenderTarget depths = rig.target(format, samples);
            const RenderTarget color = rig.target();
            const RenderTarget depth = rig.target(format);
            Frame frame = rig.device.begin_frame();
            rig.paint(
                frame,
                {.color = {{{.target = colors, .clear = blue}}}, .depth = {.target = depths, .clear = 0.75F}},
                box_of({0, 0, 8, 2.49F}, red, 0.25F));
            rig.paint(frame, {.color = {{{color}}}, .depth = {depth}, .inputs = {{{colors}, {depths}}}},
                      [&](Painter& painter) {
                          painter.use({.fragment = &samples_frag});
                          painter.constants.render_pass = samples;
                          painter.pass.set_depth({.write = true});
                          painter.fill();
                      });
            frame.submit();
            rig.expect({color},
                       boxed({0, 0, 8, 2}, red, boxed({0, 2, 8, 3}, mix(red, blue, 0.5F), everywhere(blue))),
                       step);
            rig.expect({depth}, boxed({0, 0, 8, 3}, scalar(0.25F), everywhere(scalar(0.75F))), 1e-6F);
        }
    });
}

TEST_CASE("passes go down a target's levels and back up, each reading its neighbour") {
    Rig rig;
    const RenderTarget chain =
        rig.device.create_target({.format = Format::rgba16f, .width = 8, .height = 8, .levels = 4});
    const Sampler smooth = rig.device.create_sampler({.wrap_u = Wrap::clamp, .wrap_v = Wrap::clamp});
    Frame frame = rig.device.begin_frame();
    rig.paint(frame, {.color = {{{.target = chain, .clear = black}}}}, box_of({2, 1, 3, 2}, {64, 0, 0, 1}));
    for (std::uint32_t level = 1; level < 4; ++level) {
        rig.paint(
            frame,
            {.color = {{{.target = chain, .level = level}}}, .inputs = {{{chain, smooth, level - 1, 1}}}},
            copy_input());
    }
    for (std::uint32_t level = 3; level-- > 0;) {
        rig.paint(frame,
                  {.color = {{{.target = chain, .level = level, .load = Load::load}}},
                   .inputs = {{{.target = chain, .first_level = level + 1}}}},
                  [](Painter& painter) {
                      painter.use({.fragment = &input_frag, .blend = Blend::additive});
                      painter.fill();
                  });
    }
    frame.submit();
    // Going down, the bright texel becomes 16, 4 and 1; going up, each level adds those below it.
    rig.expect({chain},
               boxed({2, 1, 3, 2}, {85, 0, 0, 1},
                     boxed({2, 0, 4, 2}, {21, 0, 0, 1}, boxed({0, 0, 4, 4}, {5, 0, 0, 1}, everywhere(red)))));
    rig.expect({.target = chain, .level = 2}, boxed({0, 0, 1, 1}, {5, 0, 0, 1}, everywhere(red)));
}

TEST_CASE("a chain of full-screen passes alternates between two targets over many frames") {
    Rig rig;
    const std::array<RenderTarget, 2> targets = {rig.target(Format::r32f), rig.target(Format::r32f)};
    rig.paint({.color = {{{targets[0]}}}}, box_of({1, 0, 3, 5}, scalar(1)));
    for (int n = 0; n < 10; ++n) {
        Frame frame = rig.device.begin_frame();
        for (const int from : {0, 1}) {
            rig.paint(frame,
                      {.color = {{{.target = targets[1 - from], .load = Load::discard}}},
                       .inputs = {{{targets[from]}}}},
                      copy_input(scalar(from == 0 ? 4 : 0.5F)));
        }
        frame.submit();
    }
    rig.expect({targets[0]}, boxed({1, 0, 3, 5}, scalar(1024)));
}

TEST_CASE("all eight pass inputs are distinct") {
    Rig rig;
    const RenderTarget color = rig.target();
    PassDescription pass = {.color = {{{color}}}};
    std::vector<RenderTarget> sources;
    for (std::uint32_t n = 0; n < pass_input_count; ++n) {
        pass.inputs[n].target = sources.emplace_back(rig.target());
        rig.paint({.color = {{{.target = sources.back(), .clear = from_bytes(n * 30, 0, 0)}}}});
    }
    rig.paint(pass, [](Painter& painter) {
        painter.use({.fragment = &all_inputs_frag});
        painter.fill();
    });
    rig.expect({color}, [](int x, int) { return from_bytes(x * 30, 0, 0); });
}

TEST_CASE("a target drawn in one pass is read through its slot in the next") {
    Rig rig;
    const RenderTarget source = rig.target();
    const RenderTarget color = rig.target();
    const Sampler sampler = rig.device.create_sampler({});
    const TextureSlot slot = rig.device.create_slot(source, sampler);
    for (const Color& drawn : {red, green}) {
        Frame frame = rig.device.begin_frame();
        rig.paint(frame, {.color = {{{source}}}}, box_of({0, 0, 3, 2}, drawn));
        rig.paint(frame, {.color = {{{color}}}}, [&](Painter& painter) {
            painter.use({.fragment = &textured_frag});
            painter.pass.set_textures({slot, rig.device.white_slot()});
            painter.fill();
        });
        frame.submit();
        rig.expect({color}, boxed({0, 0, 3, 2}, drawn));
    }
}

TEST_CASE("copies of colour, depth and stencil keep their values while the pass resumes") {
    at_each_sample_count(1, [](Rig& rig, std::uint32_t samples) {
        const RenderTarget color = rig.target(Format::rgba8_srgb, samples);
        const RenderTarget depth = rig.target(Format::depth_stencil, samples);
        const RenderTarget color_copy = rig.target(Format::rgba8_srgb, samples);
        const RenderTarget depth_copy = rig.target(Format::depth_stencil, samples);
        const Color grey = {0.25F, 0.25F, 0.25F, 1};
        Frame frame = rig.device.begin_frame();
        rig.paint(frame, {.color = {{{color}}}, .depth = {depth}}, [&](Painter& painter) {
            box_of({0, 0, 8, 2}, grey, 0.25F)(painter);
            painter.pass.set_stencil({.reference = 1, .pass = StencilOp::replace});
            box_of({0, 0, 4, 8}, grey, 0.75F)(painter);
        });
        frame.copy({color}, {color_copy});
        frame.copy({depth}, {depth_copy});
        rig.paint(frame, {.color = {loaded(color)}, .depth = {.target = depth, .load = Load::load}},
                  box_of({0, 0, 8, 8}, red, 0.5F));
        rig.paint(frame, {.color = {loaded(color_copy)}, .depth = {.target = depth_copy, .load = Load::load}},
                  [](Painter& painter) {
                      painter.pass.set_stencil({.compare = Compare::equal, .reference = 0});
                      box_of({0, 0, 8, 8}, green, 0.625F)(painter);
                  });
        frame.submit();
        expect_resolved(rig, color, boxed({0, 0, 8, 2}, to_srgb(grey), everywhere(red)), step);
        expect_resolved(rig, color_copy, boxed({4, 2, 8, 8}, green, everywhere(to_srgb(grey))), step);
    });
}

TEST_CASE("a resumed pass reads the copy of its own depth") {
    Rig rig;
    const RenderTarget color = rig.target(Format::r32f);
    const RenderTarget depth = rig.target(Format::depth_stencil);
    const RenderTarget copy = rig.target(Format::depth_stencil);
    Frame frame = rig.device.begin_frame();
    rig.paint(frame, {.color = {{{color}}}, .depth = {depth}}, box_of({0, 0, 5, 3}, nothing, 0.5F));
    frame.copy({depth}, {copy});
    rig.paint(
        frame,
        {.color = {loaded(color)}, .depth = {.target = depth, .load = Load::load}, .inputs = {{{copy}}}},
        [](Painter& painter) {
            painter.pass.set_depth({Compare::less, true});
            copy_input()(painter);
        });
    frame.submit();
    rig.expect({color}, boxed({0, 0, 5, 3}, scalar(0.5F), everywhere(scalar(1))), 1e-6F);
    rig.expect({depth}, everywhere(scalar(0)), 1e-6F);
}

TEST_CASE("passes draw a cube's faces and then its smaller level, which lookups find by direction") {
    Rig rig;
    const RenderTarget cube = rig.device.create_target(
        {.format = Format::rgba8, .width = 4, .height = 4, .layers = 6, .levels = 2, .cube = true});
    const Sampler smooth = rig.device.create_sampler({});
    const std::array<Color, 6> axes = {{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
    const auto face_color = [](std::uint32_t face) { return from_bytes(40 * face, 0, 0); };
    const RenderTarget color = rig.target();
    Frame frame = rig.device.begin_frame();
    for (std::uint32_t face = 0; face < 6; ++face) {
        rig.paint(frame, {.color = {{{.target = cube, .layer = face, .clear = face_color(face)}}}},
                  box_of({0, 0, 1, 1}, green));
    }
    for (std::uint32_t face = 0; face < 6; ++face) {
        // Each face of the smaller level shows the opposite face of the larger one.
        rig.paint(
            frame,
            {.color = {{{.target = cube, .layer = face, .level = 1}}}, .inputs = {{{cube, smooth, 0, 1}}}},
            [&](Painter& painter) {
                painter.use({.fragment = &cube_frag});
                painter.fill(axes[face ^ 1]);
            });
    }
    rig.paint(frame, {.color = {{{color}}}, .inputs = {{{cube, smooth}}}}, [&](Painter& painter) {
        painter.use({.fragment = &cube_frag});
        painter.box({6, 0, 7, 8}, {-0.75F, 0.75F, 1});  // the top left texel of +z
        painter.box({7, 0, 8, 8}, {1, 0, 0.9999F});     // filtered across the edge between +x and +z
        for (int n = 0; n < 12; ++n) {
            painter.constants.scalar_a = n < 6 ? 0 : 1;
            painter.box({n % 6 + 0.0F, n < 6 ? 0.0F : 4.0F, n % 6 + 1.0F, 8}, axes[n % 6]);
        }
    });
    frame.submit();
    rig.expect(
        {color}, [&](int x, int y) { return x == 6 ? green : face_color(x == 7 ? 2 : (y < 4 ? x : x ^ 1)); },
        1.5F * step);
    rig.expect({cube, 3, 1}, everywhere(face_color(2)));
}

TEST_CASE("a readback in mid-frame holds that moment, and the pass resumes") {
    Rig rig;
    const RenderTarget color = rig.target();
    const RenderTarget depth = rig.target(Format::depth_stencil);
    Frame frame = rig.device.begin_frame();
    rig.paint(frame, {.color = {{{color}}}, .depth = {depth}}, box_of({0, 0, 4, 3}, red, 0.25F));
    const Readback early_color = frame.read_back({color});
    const Readback early_depth = frame.read_back({depth});
    rig.paint(frame, {.color = {loaded(color)}, .depth = {.target = depth, .load = Load::load}},
              box_of({0, 0, 8, 8}, green, 0.5F));
    const Readback late = frame.read_back({color});
    frame.submit();
    expect(rig.device.read(late), boxed({0, 0, 4, 3}, red, everywhere(green)));
    expect(rig.device.read(early_color), boxed({0, 0, 4, 3}, red));
    expect(rig.device.read(early_depth), boxed({0, 0, 4, 3}, scalar(0.25F), everywhere(scalar(1))), 1e-6F);
}

TEST_CASE("ten targets of different sizes replace each other in flight and add no pipeline") {
    Rig rig;
    RenderTarget color;
    std::vector<Readback> readbacks;
    std::uint64_t pipelines = 0;
    for (std::uint32_t n = 0; n <= 10; ++n) {
        color = rig.device.create_target({.format = Format::rgba8, .width = 3 + n * 7 % 11, .height = 2 + n});
        Frame frame = rig.device.begin_frame();
        rig.paint(frame, {.color = {{{.target = color, .clear = blue}}}}, box_of({1, 0, 3, n + 1.0F}, red));
        readbacks.push_back(frame.read_back({color}));
        frame.submit();
        if (n == 0) pipelines = rig.device.counters().pipelines_built;
    }
    CHECK(rig.device.counters().pipelines_built == pipelines);
    for (std::uint32_t n = 0; n <= 10; ++n) {
        const Pixels pixels = rig.device.read(readbacks[n]);
        CHECK(pixels.width == 3 + n * 7 % 11);
        CHECK(pixels.height == 2 + n);
        expect(pixels, boxed({1, 0, 3, n + 1.0F}, red, everywhere(blue)));
    }
}

}  // namespace acrender::conformance
