// Times acr_commit() of 10,000 instances whose assets are known, all of which move in every frame.
//
//     record_bench SCRATCH.bin
#include <acrender/record.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

constexpr std::uint32_t instance_count = 10'000;
constexpr std::uint32_t model_count = 200;
constexpr int frame_count = 200;

void check(acr_result result) {
    if (result == ACR_OK) return;
    std::fprintf(stderr, "%s\n", acr_last_error());
    std::exit(result);
}

std::vector<acr_instance> add_assets(acr_recording* recording) {
    check(acr_add_json(recording, R"({"meshes": {"one": {"positions": [[0, 0, 0], [1, 0, 0], [0, 1, 0]]}}})",
                       nullptr));
    acr_part part;
    acr_init_part(&part);
    check(acr_find(recording, "meshes", "one", &part.mesh));
    std::vector<acr_instance> instances(instance_count);
    for (std::uint32_t i = 0; i < instance_count; ++i) {
        acr_init_instance(&instances[i]);
        check(
            acr_add_model(recording, std::to_string(i % model_count).c_str(), &part, 1, &instances[i].model));
    }
    return instances;
}

void measure(const char* path, const char* label, bool named_and_tinted) {
    acr_recording* recording = nullptr;
    check(acr_open(path, ACR_ABI_VERSION, &recording));
    std::vector<acr_instance> instances = add_assets(recording);
    std::vector<std::string> names(instance_count);
    for (std::uint32_t i = 0; named_and_tinted && i < instance_count; ++i) {
        names[i] = "village/house-" + std::to_string(i);
        instances[i].name = names[i].c_str();
        instances[i].tint[0] = static_cast<float>(i) / instance_count;
    }
    acr_frame frame;
    acr_init_frame(&frame);
    frame.instances = instances.data();
    frame.instance_count = instance_count;
    frame.json = R"({"hour": 9, "camera": {"position": [0, 50, 90]}})";

    std::vector<double> times;
    for (int i = 0; i < frame_count; ++i) {
        float place = static_cast<float>(i);
        for (acr_instance& instance : instances) instance.transform[9] = ++place;
        const std::string name = std::to_string(i);
        frame.name = name.c_str();
        const auto start = std::chrono::steady_clock::now();
        check(acr_commit(recording, &frame));
        times.push_back(
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    check(acr_close(recording));
    std::remove(path);
    const double first = times.front();
    std::sort(times.begin(), times.end());
    std::printf("%-17s median %.2f ms, p95 %.2f ms, first %.2f ms\n", label, times[frame_count / 2],
                times[frame_count * 95 / 100], first);
}

}  // namespace

int main(int argc, char** argv) {
    const char* const path = argc > 1 ? argv[1] : "record_bench.bin";
    measure(path, "plain", false);
    measure(path, "named and tinted", true);
}
