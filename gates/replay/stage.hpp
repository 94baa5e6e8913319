// A device with a subject's player on it. Errors and the watchdog name the checkpoint.
#pragma once

#include "core/image/image.hpp"
#include "gates/replay/selection.hpp"
#include "gates/replay/watchdog.hpp"

namespace acrender::gates {

// The same for equal sizes and pixels, in every release.
std::string pixel_hash(image::ImageView image);

// Exit 2 for options that the subject does not know.
void check_options(const render::Subject& subject, const render::RenderOptions& options);

// One thread creates, uses and destroys it.
class Stage {
public:
    // A submitted frame. `readback` is empty if the player cannot draw the output.
    struct Pending {
        rhi::Readback readback = {};
        std::unique_ptr<Activity> activity = {};
    };

    Stage(const rhi::DeviceFactory& factory, std::string backend, const rhi::DeviceOptions& options);
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;
    ~Stage();

    // Exit 4 if the device lacks the sample count. The subject must outlive the stage.
    void load(const render::Subject& subject, const render::RenderOptions& options);

    rhi::Device& device() { return *device_; }
    render::Player& player() { return *player_; }
    DeviceRecord record() const;

    [[nodiscard]] Pending submit(const Checkpoint& checkpoint, render::Output output = render::Output::color,
                                 rhi::Observer* observer = nullptr);
    // The pixels last as long as `pending`. They are 0x0 if it has no readback.
    image::ImageView wait(Pending& pending);
    // Waits, and copies the pixels.
    image::Image take(Pending pending);

    // Waits for the device, so that a late validation message still breaks the run.
    void finish();

private:
    std::string backend_;
    render::RenderOptions options_;
    std::unique_ptr<rhi::Device> device_;
    std::unique_ptr<render::Player> player_;
    std::optional<std::size_t> prepared_;
};

}  // namespace acrender::gates
