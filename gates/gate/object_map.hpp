// Which object drew each pixel of a checkpoint, by name, and the compact file that keeps that.
#pragma once

#include "gates/replay/stage.hpp"

namespace acrender::gates {

struct ObjectMap {
    using Layer = std::vector<std::uint32_t>;  // an index into `objects` for each pixel

    render::Size size = {};
    std::vector<render::ObjectInfo> objects = {};  // the first one stands for the background
    // The topmost objects, then optionally those behind blended ones. None if the subject has no IDs.
    std::vector<Layer> layers = {};
};

ObjectMap render_object_map(Stage& stage, const Checkpoint& checkpoint, bool see_behind);

// The visible pixels of each renderer.
std::map<std::string, std::uint64_t> coverage_of(const ObjectMap& map);

base::Bytes encode(const ObjectMap& map);
// Exit 2, under `name`, for a damaged file or one of another size.
ObjectMap decode_object_map(base::ByteView bytes, render::Size size, const std::string& name);

}  // namespace acrender::gates
