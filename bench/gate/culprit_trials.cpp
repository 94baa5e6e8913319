// Changes one visible object at a time in a scene, runs the gate, and counts how often it is the first
// culprit.
#include <set>

#include "backends/registry.hpp"
#include "cli/draw_options.hpp"
#include "core/base/random.hpp"
#include "core/import/load.hpp"
#include "core/render/scene_subject.hpp"
#include "gates/gate/approve.hpp"
#include "gates/gate/gate.hpp"
#include "gates/gate/object_map.hpp"

using namespace acrender;

namespace {

constexpr std::uint64_t least_pixels = 100;  // 10x10
constexpr std::array<const char*, 3> changes = {"recoloured", "moved", "removed"};

struct Settings {
    base::Path scene;
    base::Path folder;
    std::uint32_t trials = 100;
    std::uint64_t seed = 1;
    gates::DrawSettings draw;
};

// Calls `edit` on each list of instances in the scene.
void edit_instances(scene::Scene& scene, const std::function<void(std::vector<scene::Instance>&)>& edit) {
    for (scene::Group& group : scene.groups) {
        scene::Contents contents = *group.contents.load();
        edit(contents.instances);
        group.contents = std::move(contents);
    }
    for (scene::Interior& interior : scene.interiors) {
        scene::Rooms rooms = *interior.rooms.load();
        for (scene::Cell& cell : rooms.cells) edit(cell.contents.instances);
        interior.rooms = std::move(rooms);
    }
    for (scene::Checkpoint& checkpoint : scene.checkpoints) {
        scene::Shot shot = *checkpoint.shot.load();
        edit(shot.contents.instances);
        checkpoint.shot = std::move(shot);
    }
}

void change_object(scene::Scene& scene, const std::string& name, std::size_t change, base::Random& random) {
    edit_instances(scene, [&](std::vector<scene::Instance>& instances) {
        const auto found = std::find_if(instances.begin(), instances.end(),
                                        [&](const auto& item) { return item.name == name; });
        if (found == instances.end()) return;
        if (change == 0) {
            found->tint = {0.2F, 0.2F, 0.2F};
            found->tint[static_cast<int>(random.below(3))] = 1;
        } else if (change == 1) {
            const float angle = random.between(0, 6.283F);
            found->transform[3] += scene::vec3(std::cos(angle), 0, std::sin(angle)) * random.between(0.2F, 1);
        } else {
            instances.erase(found);
        }
    });
}

// Those of `names` that have at least least_pixels, with blended things taken away or not.
std::vector<std::pair<std::string, std::uint64_t>> visible_objects(const base::Path& run,
                                                                   const gates::CheckpointRecord& record,
                                                                   const std::set<std::string>& names) {
    const gates::ObjectMap map =
        gates::decode_object_map(base::read_file(run / record.object_map), record.size, record.object_map);
    std::map<std::string, std::uint64_t> pixels;
    for (const gates::ObjectMap::Layer& layer : map.layers) {
        std::map<std::string_view, std::uint64_t> here;
        for (const std::uint32_t index : layer) ++here[map.objects[index].object];
        for (const auto& [name, count] : here)
            pixels[std::string(name)] = std::max(pixels[std::string(name)], count);
    }
    std::erase_if(pixels, [&](const auto& entry) {
        return entry.second < least_pixels || !names.contains(entry.first);
    });
    return {pixels.begin(), pixels.end()};
}

base::ExitCode run(const Settings& given) {
    scene::Scene original = importer::load_scene(given.scene);
    std::set<std::string> names;
    edit_instances(original, [&](std::vector<scene::Instance>& instances) {
        for (scene::Instance& instance : instances) {
            instance.name = base::format(
                "{}/{}", instance.name.empty() ? original.models[instance.model.index].name : instance.name,
                names.size());
            names.insert(instance.name);
        }
    });
    gates::GateSettings settings = {.draw = given.draw,
                                    .backends = {"vk"},
                                    .out = given.folder / "first",
                                    .expected = given.folder / "expected",
                                    .always_repeat = false};
    const auto gate = [&](const scene::Scene& scene) {
        return gates::gate(gates::source_of(*render::make_subject("trial", scene)), backends::open_device,
                           settings);
    };
    std::filesystem::remove_all(settings.expected);
    const gates::Run first = gate(original);
    gates::approve({.run = settings.out, .expected = settings.expected});
    std::vector<std::pair<std::string, std::vector<std::pair<std::string, std::uint64_t>>>> choices;
    for (const gates::CheckpointRecord& record : first.checkpoints) {
        if (auto visible = visible_objects(settings.out, record, names); !visible.empty())
            choices.emplace_back(record.name, std::move(visible));
    }
    if (choices.empty())
        base::fail_input("{}: no checkpoint shows {} pixels of an instance.", given.scene, least_pixels);

    settings.out = given.folder / "trial";
    std::uint32_t named = 0;
    std::uint32_t unnoticed = 0;
    std::uint32_t unseen = 0;
    for (std::uint32_t trial = 0; trial - unseen < given.trials; ++trial) {
        if (unseen > given.trials) base::fail_input("{}: most changes to it alter no pixel.", given.scene);
        base::Random random(given.seed, trial);
        const auto& [checkpoint, visible] = choices[random.below(choices.size())];
        const auto& [object, pixels] = visible[random.below(visible.size())];
        scene::Scene scene = original;
        change_object(scene, object, trial % changes.size(), random);
        settings.draw.selection.globs = {checkpoint};
        const gates::Check check = gate(scene).checks.at(0);
        // As when the object is under the UI, or a debug view ignores its colour.
        if (check.differing_pixels == 0) {
            ++unseen;
            continue;
        }
        const bool right = !check.culprits.empty() && check.culprits[0].object == object;
        named += right ? 1 : 0;
        unnoticed += check.passed() ? 1 : 0;
        if (right) continue;
        base::print_line(base::format("trial {}: {} ({} pixels) {} at {}: {}; first culprit: {}", trial,
                                      object, pixels, changes.at(trial % changes.size()), checkpoint,
                                      check.message,
                                      check.culprits.empty() ? "none" : check.culprits[0].object));
    }
    base::print_line(
        base::format("first culprit in {} of {} trials; another object in {}; within the limits in {} ({} "
                     "more changed no pixel)",
                     named, given.trials, given.trials - named - unnoticed, unnoticed, unseen));
    return named * 100 >= given.trials * 95 ? base::ExitCode::passed : base::ExitCode::gate_failed;
}

}  // namespace

int main(int argc, char** argv) {
    cli::Program program("culprit_trials", "", "Measures how well the gate names the object that changed.");
    cli::Command& command =
        program.command("run", "Run the trials", "culprit_trials run build/fixtures/route.bin build/trials");
    auto& settings = command.state<Settings>();
    command.positional("SCENE", settings.scene, "The scene to change");
    command.positional("DIR", settings.folder, "A scratch folder");
    command.option("--trials", "N", settings.trials, "How many");
    command.option("--seed", "N", settings.seed, "Picks the objects and the changes");
    cli::add_draw_options(command, settings.draw);
    command.action = [&settings] { return run(settings); };
    return program.run(argc, argv);
}
