// Lets a gate watch, change or drop each draw of a frame, whichever renderer made it.
#pragma once

#include "core/rhi/descriptions.hpp"

namespace acrender::rhi {

class Frame;

// One draw, or one command of a multi-draw.
struct ObservedDraw {
    std::uint32_t index = 0;  // within the frame
    std::uint32_t pass_index = 0;
    std::string_view pass = {};
    std::string_view scope = {};  // the innermost open scope, by convention the renderer
    std::string_view label = {};
    std::uint32_t vertices = 0;
    std::uint32_t instances = 0;

    // What an observer changes here holds for this draw alone.
    bool skip = false;
    PipelineDescription pipeline = {};
    DynamicState state = {};
};

// While a device has an observer, it draws multi-draws one command at a time and stores every attachment.
class Observer {
public:
    virtual ~Observer() = default;
    virtual void on_draw(ObservedDraw& /*draw*/) {}
    // No pass is open, so the observer may read the attachments back.
    virtual void on_pass_end(Frame& /*frame*/, const PassDescription& /*pass*/, std::uint32_t /*index*/) {}
};

}  // namespace acrender::rhi
