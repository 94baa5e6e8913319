#include <acrender/backends/recording/recording.hpp>
#include <acrender/backends/registry.hpp>
#include <acrender/gates/compare/matcher.hpp>
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#endif

#include "still_life.hpp"

using namespace acrender;

namespace {

image::Image draw(rhi::Device& device, std::size_t checkpoint) {
    const StillLife subject;
    const auto player = subject.open(device, {});
    player->prepare(checkpoint);
    rhi::Frame frame = device.begin_frame();
    const rhi::Readback readback = frame.read_back({player->record(frame, render::Output::color)});
    frame.submit();
    const rhi::Pixels pixels = device.read(readback);
    return {pixels.width, pixels.height, {pixels.bytes.begin(), pixels.bytes.end()}};
}

}  // namespace

TEST_CASE("the front view looks as it was approved") {
    for (const std::string_view backend : backends::names) {
        const auto device = backends::open_device(backend, {});
        const std::string diff = "front." + std::string(backend) + ".diff.png";
        CHECK_THAT(draw(*device, 0), gates::MatchesImage(EXPECTED "/front.png").with_diff(diff));
    }
}

TEST_CASE("each thing is one draw with its back faces culled") {
    backends::recording::Recorder recorder;
    draw(recorder.device, 0);
    REQUIRE(recorder.log.draws.size() == 4);
    CHECK(recorder.log.draws[2].label == "ball");
    for (const auto& drawn : recorder.log.draws) CHECK(drawn.state.dynamic.cull == rhi::Cull::back);
}
