// What shaders are given: indices, attributes, buffers and the textures of a multi-draw.
#include <numeric>

#include "tests/conformance/rig.hpp"

namespace acrender::conformance {

namespace {

// Vertices 0 to 3 span a column's upper half and 4 to 7 its lower half. Instance n has the tag 100 + n.
// The triangles of indices 0 to 5 both start at vertex 1, and those of indices 6 to 11 at vertex 2.
void use_columns(Painter& painter, PipelineDescription pipeline = {},
                 const std::vector<std::uint32_t>& slots = {0}) {
    pipeline.vertex = &columns_vert;
    pipeline.fragment = &columns_frag;
    pipeline.attributes = {{{VertexFormat::float2}, {.format = VertexFormat::uint1, .per_instance = true}}};
    pipeline.vertex_stride = 8;
    pipeline.instance_stride = 4;
    painter.use(pipeline);
    const std::array<float, 16> corners = {0, 0, 0, 4, 1, 0, 1, 4, 0, 4, 0, 8, 1, 4, 1, 8};
    const std::array<std::uint16_t, 12> indices = {1, 2, 0, 1, 3, 2, 2, 0, 1, 2, 1, 3};
    std::array<std::uint32_t, 8> tags = {};
    std::iota(tags.begin(), tags.end(), 100);
    painter.pass.set_vertices(painter.frame.upload_value(corners));
    painter.pass.set_instances(painter.frame.upload_value(tags));
    painter.pass.set_indices(painter.frame.upload_value(indices));
    painter.pass.set_storage(0, painter.frame.upload(base::bytes_of(slots)));
}

const std::array<IndexedDraw, 4> mixed_draws = {{
    {.indices = 6, .instances = 2, .first_instance = 5},
    {.indices = 6, .instances = 0},
    {.indices = 6, .first_index = 6, .first_instance = 1},
    {.indices = 6, .instances = 3, .vertex_offset = 4, .first_instance = 2},
}};

Formula mixed_columns(std::uint32_t first_draw) {
    return [first_draw](int x, int y) {
        if (y < 4 && (x == 5 || x == 6)) return from_bytes(first_draw, x, 1, 100 + x);
        if (y < 4 && x == 1) return from_bytes(first_draw + 2, x, 2, 100 + x);
        return y >= 4 && x >= 2 && x < 5 ? from_bytes(first_draw + 3, x, 5, 100 + x) : nothing;
    };
}

}  // namespace

TEST_CASE("a multi-draw gives each command its draw index, base instance, first index and vertex offset") {
    Rig().expect_painting(
        [](Painter& painter) {
            use_columns(painter);
            painter.pass.multi_draw({.draws = mixed_draws, .first_draw_index = 20});
        },
        mixed_columns(20));
}

TEST_CASE("draw indices stay right through a long multi-draw") {
    Rig rig;
    for (std::uint32_t count = 8; count <= 256; count += 8) {
        INFO(count << " commands");
        std::vector<IndexedDraw> draws;
        draws.reserve(count);
        for (std::uint32_t i = 0; i < count; ++i) draws.push_back({.indices = 6, .first_instance = i % 8});
        rig.expect_painting(
            [&](Painter& painter) {
                use_columns(painter);
                painter.pass.multi_draw({.draws = draws});
            },
            [&](int x, int y) { return y < 4 ? from_bytes(count - 8 + x, x, 1, 100 + x) : nothing; });
    }
}

TEST_CASE("draw indices run on when changing textures split a multi-draw") {
    Rig rig;
    const Texture texture = rig.texture(1, everywhere(red));
    const Sampler sampler = rig.device.create_sampler({});
    const TextureSlot slot = rig.device.create_slot(texture, sampler);
    const SlotHandle plain = rig.device.white_slot();
    const std::array<DrawTextures, 4> textures = {
        {{slot, plain}, {plain, plain}, {plain, plain}, {plain, slot}}};
    rig.expect_painting(
        [&](Painter& painter) {
            use_columns(painter);
            painter.pass.multi_draw({.draws = mixed_draws, .textures = textures, .first_draw_index = 7});
        },
        mixed_columns(7));
}

TEST_CASE("single draws honour their first vertex, first index and first instance") {
    Rig().expect_painting(
        [](Painter& painter) {
            use_columns(painter);
            painter.pass.multi_draw({.draws = std::span(mixed_draws).subspan(1, 1), .first_draw_index = 9});
            painter.pass.draw_indexed(
                {.indices = 6, .instances = 2, .first_index = 6, .vertex_offset = 4, .first_instance = 3});
            painter.pass.set_scissor({0, 4, 8, 1});
            painter.pass.draw({.vertices = 3, .first_vertex = 4, .first_instance = 6});
        },
        boxed({6, 4, 7, 5}, from_bytes(0, 6, 4, 106), [](int x, int y) {
            return y >= 4 && (x == 3 || x == 4) ? from_bytes(0, x, 6, 100 + x) : nothing;
        }));
}

TEST_CASE("each command of a multi-draw shows its own texture, in order") {
    Rig rig;
    const Sampler sampler = rig.device.create_sampler({});
    const std::array<Color, 3> colors = {red, green, blue};
    std::vector<Texture> owned;
    std::vector<TextureSlot> slots;
    slots.reserve(colors.size());
    for (const Color& color : colors) {
        slots.push_back(
            rig.device.create_slot(owned.emplace_back(rig.texture(1, everywhere(color))), sampler));
    }
    // Command n covers the columns from n on, so column n is right only if the order is kept.
    const std::array<int, 8> chosen = {0, 0, 1, 0, 2, 2, 2, 1};
    std::vector<IndexedDraw> draws;
    std::vector<DrawTextures> textures;
    std::vector<std::uint32_t> indices;
    for (std::uint32_t n = 0; n < 8; ++n) {
        draws.push_back({.indices = 6, .instances = 8 - n, .first_instance = n});
        textures.push_back({slots[chosen[n]], rig.device.white_slot()});
        indices.push_back(textures.back().a.index);
    }
    const std::uint64_t calls = rig.device.counters().draw_calls;
    rig.expect_painting(
        [&](Painter& painter) {
            use_columns(painter, {.features = 1, .blend = Blend::alpha}, indices);
            painter.pass.multi_draw({.draws = draws, .textures = textures});
        },
        [&](int x, int y) { return y < 4 ? colors[chosen[x]] : nothing; });
    CHECK(rig.device.counters().draw_calls - calls == (rig.driver.name == "vk table" ? 1 : 5));
}

TEST_CASE("each vertex format is converted as specified") {
    Rig rig;
    const auto check = [&](VertexFormat format, const auto& stored, const Color& expected) {
        CAPTURE(format);
        rig.expect_painting(
            [&](Painter& painter) {
                painter.use({.vertex = &attribute_vert,
                             .attributes = {{{.format = format, .offset = 4, .per_instance = true}}},
                             .instance_stride = 20});
                base::Bytes bytes(40);
                std::copy_n(base::bytes_of(stored).data(), sizeof stored, &bytes[24]);
                painter.pass.set_instances(painter.frame.upload(bytes));
                painter.pass.draw({.vertices = 3, .first_instance = 1});
            },
            everywhere(expected), 1e-3F, Format::rgba16f);
    };
    const Color floats = {2, -3, 0.5F, 7};
    check(VertexFormat::float1, floats, {2, 0, 0, 1});
    check(VertexFormat::float2, floats, {2, -3, 0, 1});
    check(VertexFormat::float3, floats, {2, -3, 0.5F, 1});
    check(VertexFormat::float4, floats, floats);
    check(VertexFormat::unorm8x4, std::array<std::uint8_t, 4>{0, 51, 102, 255}, {0, 0.2F, 0.4F, 1});
    check(VertexFormat::unorm16x4, std::array<std::uint16_t, 4>{0, 13107, 26214, 65535}, {0, 0.2F, 0.4F, 1});
    check(VertexFormat::snorm16x4, std::array<std::int16_t, 4>{-32768, 0, 16384, 32767}, {-1, 0, 0.5F, 1});
}

TEST_CASE("every binding and push constant reaches the shader, and may change between draws") {
    Rig rig;
    const Buffer buffer = rig.device.create_buffer({.name = "values", .size = 1024});
    rig.device.write(buffer, 768, base::bytes_of(Color{50, 51, 52, 53}));
    const RenderTarget color =
        rig.device.create_target({.format = Format::rgba16f, .width = 16, .height = 2});
    rig.paint({.color = {{{color}}}}, [&](Painter& painter) {
        painter.use({.fragment = &bindings_frag, .features = 77});
        for (std::uint32_t n = 0; n < 4; ++n) {
            painter.pass.set_storage(n, painter.frame.upload_value(scalar(n + 1.0F)));
            painter.pass.set_uniform(n, painter.frame.upload_value(scalar(n + 5.0F)));
        }
        painter.constants.lighting_mode = 11;
        painter.constants.render_pass = 12;
        painter.constants.light_debug = 13;
        painter.constants.scalar_a = 1.5F;
        painter.box({0, 0, 10, 1}, white);
        painter.pass.set_storage(2, {.buffer = buffer, .offset = 768});
        painter.pass.set_uniform(1, {.buffer = buffer, .offset = 768, .size = 16});
        painter.constants.scalar_b = -2.5F;
        painter.box({0, 1, 10, 2}, white);
    });
    rig.expect({color}, [](int x, int y) {
        if (y == 1 && (x == 2 || x == 5)) return Color{50, 51, 52, 53};
        if (x == 8) return Color{11, 12, 13, 77};
        if (x == 9) return Color{1.5F, y * -2.5F, 0, 0};
        return x < 8 ? scalar(x + 1.0F) : nothing;
    });
}

}  // namespace acrender::conformance
