#include "gates/replay/stage.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"

namespace acrender::gates {

namespace {

template <class Action>
auto during(const Activity& activity, const Action& action) {
    try {
        return action();
    } catch (const base::Error& error) {
        throw base::Error(error.code(), base::format("{}: {}", activity.text, error.what()));
    }
}

template <class Item>
std::string listed(const std::vector<Item>& items) {
    std::string text;
    for (const Item& item : items) text += base::format("{}{}", text.empty() ? "" : ", ", item);
    return text.empty() ? "none" : text;
}

}  // namespace

std::string pixel_hash(image::ImageView image) {
    return base::hex(base::hash(image.pixels, std::uint64_t{image.width} << 32 | image.height));
}

void check_options(const render::Subject& subject, const render::RenderOptions& options) {
    const std::vector<std::string> features = subject.features();
    for (const std::string& feature : options.disabled) {
        if (std::find(features.begin(), features.end(), feature) == features.end()) {
            base::fail_input("--disable '{}': is not a feature. The features are: {}.", feature,
                             listed(features));
        }
    }
}

Stage::Stage(const rhi::DeviceFactory& factory, std::string backend, const rhi::DeviceOptions& options)
    : backend_(std::move(backend)) {
    const Activity activity("the start of the " + backend_ + " device");
    device_ = factory(backend_, options);
}

Stage::~Stage() {
    const Activity activity("the shutdown of the " + backend_ + " device");
    player_.reset();
    device_.reset();
}

void Stage::load(const render::Subject& subject, const render::RenderOptions& options) {
    const rhi::Capabilities& capabilities = device_->capabilities();
    const std::vector<std::uint32_t>& counts = capabilities.sample_counts;
    if (std::find(counts.begin(), counts.end(), options.samples) == counts.end()) {
        base::fail_unsupported("--msaa {}: {} on {} offers only these sample counts: {}.", options.samples,
                               capabilities.device, backend_, listed(counts));
    }
    options_ = options;
    prepared_.reset();
    const Activity activity(base::format("the loading of {} on {}", subject.name(), backend_));
    player_ = during(activity, [&] { return subject.open(*device_, options); });
}

DeviceRecord Stage::record() const {
    const rhi::Capabilities& capabilities = device_->capabilities();
    return {.backend = backend_,
            .device = capabilities.device,
            .driver = capabilities.driver,
            .api_version = capabilities.api_version};
}

Stage::Pending Stage::submit(const Checkpoint& checkpoint, render::Output output, rhi::Observer* observer) {
    Pending pending = {.activity = std::make_unique<Activity>(
                           base::format("checkpoint '{}' on {}", checkpoint.info.name, backend_))};
    during(*pending.activity, [&] {
        const render::Size size = options_.size.value_or(checkpoint.info.size);
        if (const std::uint32_t most = device_->capabilities().max_texture_size;
            std::max(size.width, size.height) > most) {
            base::fail_unsupported("{}x{} is too large for this device, whose limit is {} a side.",
                                   size.width, size.height, most);
        }
        if (prepared_ != checkpoint.index) {
            prepared_.reset();
            player_->prepare(checkpoint.index);
            prepared_ = checkpoint.index;
        }
        device_->set_observer(observer);
        {
            rhi::Frame frame = device_->begin_frame();
            const rhi::TextureHandle target = player_->record(frame, output);
            if (!target && output == render::Output::color)
                base::fail_run("the renderer returned no target.");
            if (target) pending.readback = frame.read_back({.target = target});
            frame.submit();
        }
        device_->set_observer(nullptr);
    });
    return pending;
}

image::ImageView Stage::wait(Pending& pending) {
    const std::unique_ptr<Activity> activity = std::move(pending.activity);
    if (!pending.readback) return {};
    return during(*activity, [&] {
        const rhi::Pixels pixels = device_->read(pending.readback);
        if (pixels.format != rhi::Format::rgba8_srgb && pixels.format != rhi::Format::rgba8) {
            base::fail_run("the renderer's result must be an 8-bit RGBA target.");
        }
        return image::ImageView{pixels.width, pixels.height, pixels.bytes};
    });
}

image::Image Stage::take(Pending pending) {
    const image::ImageView view = wait(pending);
    return {view.width, view.height, {view.pixels.begin(), view.pixels.end()}};
}

void Stage::finish() {
    const Activity activity("the end of the run on " + backend_);
    during(activity, [&] { device_->wait_idle(); });
}

}  // namespace acrender::gates
