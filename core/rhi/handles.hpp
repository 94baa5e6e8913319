// Generational handles to a device's resources, and their move-only owners.
#pragma once

#include <cstdint>
#include <utility>

namespace acrender::rhi {

class Device;

enum class Kind : std::uint8_t { buffer, texture, sampler, slot, pipeline, readback };

// Copyable and non-owning. A handle whose owner is gone is stale, and using it is a misuse.
template <Kind kind>
struct Handle {
    std::uint32_t index = 0;
    std::uint32_t generation = 0;  // 0 in a handle that refers to nothing

    explicit operator bool() const { return generation != 0; }
    bool operator==(const Handle&) const = default;
};

using BufferHandle = Handle<Kind::buffer>;
using TextureHandle = Handle<Kind::texture>;
using SamplerHandle = Handle<Kind::sampler>;
using PipelineHandle = Handle<Kind::pipeline>;
// A (texture, sampler) pair in the texture table. Shaders take its `index`. An empty one is
// unassigned, and drawing with it is a misuse; Device::white_slot() is the one for "no texture".
using SlotHandle = Handle<Kind::slot>;

namespace detail {
void release(Device& device, Kind kind, std::uint32_t index) noexcept;
}

// Destroys its resource once the last frame that could have used it retires. The device must outlive it.
template <Kind kind>
class Owner {
public:
    Owner() = default;
    Owner(Device& device, Handle<kind> handle) : device_(&device), handle_(handle) {}
    Owner(Owner&& other) noexcept : device_(other.device_), handle_(std::exchange(other.handle_, {})) {}
    Owner& operator=(Owner&& other) noexcept {
        std::swap(device_, other.device_);
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Owner() {
        if (handle_) detail::release(*device_, kind, handle_.index);
    }

    Handle<kind> handle() const { return handle_; }
    operator Handle<kind>() const { return handle_; }
    explicit operator bool() const { return static_cast<bool>(handle_); }

private:
    Device* device_ = nullptr;
    Handle<kind> handle_;
};

using Buffer = Owner<Kind::buffer>;
using Texture = Owner<Kind::texture>;
using RenderTarget = Texture;  // one that Device::create_target made
using Sampler = Owner<Kind::sampler>;
using TextureSlot = Owner<Kind::slot>;
using Pipeline = Owner<Kind::pipeline>;
using Readback = Owner<Kind::readback>;

}  // namespace acrender::rhi
