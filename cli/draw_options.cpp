#include "cli/draw_options.hpp"

#include <algorithm>

#include "backends/registry.hpp"

namespace acrender::cli {

namespace {

constexpr std::uint32_t largest_side = 16384;

// Two whole numbers of at least 1, on either side of one of `separators`.
std::optional<std::pair<std::uint32_t, std::uint32_t>> parse_pair(std::string_view text,
                                                                  std::string_view separators) {
    const std::size_t at = text.find_first_of(separators);
    if (at == std::string_view::npos) return {};
    const std::uint32_t first = parse_number<std::uint32_t>(text.substr(0, at)).value_or(0);
    const std::uint32_t second = parse_number<std::uint32_t>(text.substr(at + 1)).value_or(0);
    if (first == 0 || second == 0) return {};
    return std::pair(first, second);
}

render::Size parse_size(const std::string& text) {
    const auto size = parse_pair(text, "xX");
    if (!size || std::max(size->first, size->second) > largest_side) {
        base::fail_input("must be WxH, such as 1280x720, with each side from 1 to {}", largest_side);
    }
    return {size->first, size->second};
}

gates::Shard parse_shard(const std::string& text) {
    const auto shard = parse_pair(text, "/");
    if (!shard || shard->first > shard->second)
        base::fail_input("must be I/N with I from 1 to N, such as 1/4");
    return {shard->first, shard->second};
}

void add_once(std::vector<std::string>& items, std::string_view item) {
    if (std::find(items.begin(), items.end(), item) == items.end()) items.emplace_back(item);
}

}  // namespace

void add_backend_option(Command& command, std::string& backend) {
    const auto store = [&backend](const std::string& text) { backend = backends::canonical_name(text); };
    command.option("--backend", "B", store, "The API to draw with: vk, vulkan or gl")
        .env("ACDREAM_RENDER_BACKEND")
        .shows_default(backend);
}

void add_backend_option(Command& command, std::vector<std::string>& backends) {
    const auto store = [&backends](const std::string& text) {
        add_once(backends, backends::canonical_name(text));
    };
    command.option("--backend", "B", store, "An API to draw with: vk, vulkan or gl")
        .repeatable()
        .env("ACDREAM_RENDER_BACKEND")
        .shows_default("both");
}

void add_draw_options(Command& command, gates::DrawSettings& settings) {
    render::RenderOptions& render = settings.options.render;
    rhi::DeviceOptions& device = settings.options.device;
    gates::Selection& selection = settings.selection;

    command.option("--checkpoint", "GLOB", selection.globs, "Draw only the checkpoints whose names match");
    const auto shard = [&selection](const std::string& text) { selection.shard = parse_shard(text); };
    command.option("--shard", "I/N", shard, "Draw every Nth checkpoint, starting at the Ith");
    const auto size = [&render](const std::string& text) { render.size = parse_size(text); };
    command.option("--size", "WxH", size, "The size in pixels, instead of the scene's");
    command.option("--msaa", "N", render.samples, "Samples for each pixel")
        .choices({"1", "2", "4", "8", "16"});
    const auto sampling = [&device](const std::string& text) {
        device.sampling = text == "native" ? rhi::Sampling::native : rhi::Sampling::portable;
    };
    command.option("--sampling", "MODE", sampling, "Whether the shader or the driver filters textures")
        .choices({"portable", "native"})
        .shows_default("portable");
    command.option("--day-group", "N", render.day_group, "The day group, instead of the scene's")
        .env("ACDREAM_DAY_GROUP");
    command.option("--device", "INDEX|NAME", device.device, "The device, as `probe` lists it")
        .env("ACDREAM_VULKAN_DEVICE");
    command.flag("--validate", device.validate,
                 "Turn on the driver's validation; any message breaks the run");
    command.flag("--plain-textures", device.plain_textures,
                 "Bind textures one at a time, even where a texture table is available");
    const auto budget = [&render](const std::string& text) {
        const auto mebibytes = parse_number<std::uint32_t>(text);
        if (mebibytes.value_or(0) == 0) base::fail_input("must be a whole number of at least 1");
        render.arena_budget = std::uint64_t{*mebibytes} << 20;
    };
    command.option("--arena-budget", "MIB", budget, "Evict unused meshes beyond this much vertex memory")
        .shows_default(std::to_string(render.arena_budget >> 20));
    const auto disable = [&render](const std::string& text) {
        add_once(render.disabled, text);
        std::sort(render.disabled.begin(), render.disabled.end());
    };
    command.option("--disable", "FEATURE", disable, "Leave a feature out of every frame").repeatable();
    command.option("--timeout", "SECONDS", settings.timeout_seconds, "Give up on a frame that takes longer")
        .range(0.1, 86400);
}

base::Path default_output(const gates::SubjectSource& source, const std::string& leaf) {
    return base::Path("acrender-out") / gates::file_stems({source.name})[0] / leaf;
}

}  // namespace acrender::cli
