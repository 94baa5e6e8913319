#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/import_options.hpp"
#include "core/base/json.hpp"
#include "core/base/versions.hpp"
#include "core/scene/file.hpp"
#include "core/scene/sizes.hpp"
#include "core/scene/validate.hpp"

namespace acrender::cli {

namespace {

using base::Json;

struct Settings {
    base::Path scene;
    bool json = false;
    importer::ImportOptions import;
};

// What a checkpoint holds, before scenery is placed and anything is culled.
struct Tally {
    std::size_t instances = 0;
    std::size_t triangles = 0;  // of the instances
    std::size_t scenery = 0;
    std::size_t lights = 0;
    std::size_t particles = 0;
    std::size_t cells = 0;

    void add(const Tally& more) {
        for (const auto count : {&Tally::instances, &Tally::triangles, &Tally::scenery, &Tally::lights,
                                 &Tally::particles, &Tally::cells})
            this->*count += more.*count;
    }
};

class Counter {
public:
    explicit Counter(const scene::Scene& scene) {
        for (const scene::Model& model : scene.models) {
            std::size_t& triangles = model_triangles_.emplace_back();
            for (const scene::Part& part : model.parts) {
                const scene::Mesh& mesh = scene.meshes[part.mesh.index];
                if (mesh.topology == scene::Topology::triangles) triangles += mesh.index_count / 3;
            }
        }
        for (const scene::Group& group : scene.groups) groups_.push_back(count(*group.contents.load()));
        for (const scene::Interior& interior : scene.interiors) {
            const std::shared_ptr<const scene::Rooms> rooms = interior.rooms.load();
            Tally& tally = interiors_.emplace_back(Tally{.cells = rooms->cells.size()});
            for (const scene::Cell& cell : rooms->cells) tally.add(count(cell.contents));
        }
    }

    Tally count(const scene::Shot& shot) const {
        Tally tally = count(shot.contents);
        for (const auto group : shot.groups) tally.add(groups_[group.index]);
        for (const auto interior : shot.interiors) tally.add(interiors_[interior.index]);
        for (const scene::OffscreenView& view : shot.views) tally.add(count(view.contents));
        return tally;
    }

private:
    Tally count(const scene::Contents& contents) const {
        Tally tally{.instances = contents.instances.size(), .lights = contents.lights.size()};
        for (const scene::Instance& instance : contents.instances)
            tally.triangles += model_triangles_[instance.model.index];
        for (const scene::Scenery& scenery : contents.scenery) tally.scenery += scenery.count;
        for (const scene::Emitter& emitter : contents.emitters) tally.particles += emitter.count;
        return tally;
    }

    std::vector<std::size_t> model_triangles_;
    std::vector<Tally> groups_;
    std::vector<Tally> interiors_;
};

template <class Asset>
std::size_t total_bytes(const std::vector<Asset>& assets) {
    std::size_t total = 0;
    for (const Asset& asset : assets) total += scene::blob_size(asset);
    return total;
}

Json checkpoints_of(const scene::Scene& scene) {
    const Counter counter(scene);
    Json list = Json::array();
    for (const scene::Checkpoint& checkpoint : scene.checkpoints) {
        const std::shared_ptr<const scene::Shot> shot = checkpoint.shot.load();
        const Tally tally = counter.count(*shot);
        const scene::Terrain* const terrain = shot->terrain ? &scene.terrains[shot->terrain.index] : nullptr;
        Json& entry = list.emplace_back();
        entry["name"] = checkpoint.name;
        for (const auto& count : std::initializer_list<std::pair<const char*, std::size_t>>{
                 {"width", checkpoint.width},
                 {"height", checkpoint.height},
                 {"instances", tally.instances},
                 {"triangles", tally.triangles},
                 {"scenery", tally.scenery},
                 {"landblocks", terrain == nullptr ? 0 : terrain->blocks_x * terrain->blocks_z},
                 {"cells", tally.cells},
                 {"lights", tally.lights},
                 {"particles", tally.particles},
                 {"uiElements", shot->ui.size()}})
            entry[count.first] = count.second;
    }
    return list;
}

Json describe(const Settings& settings) {
    Json report;
    report["schemaVersion"] = base::versions::inspect;
    report["file"] = settings.scene.native();
    scene::Scene scene = importer::load_scene(settings.scene, settings.import);
    if (scene::has_scene_magic(settings.scene)) {
        scene::validate(scene, settings.scene.native());
        const scene::ChunkReader file(settings.scene);
        report["formatVersion"] = file.version();
        report["fileBytes"] = file.size();
        report["finished"] = file.finished();
    }
    for (std::size_t i = 0; i < scene::asset_lists; ++i) {
        const auto list = static_cast<scene::List>(i);
        report["assets"][std::string(scene::field_of(list).key)] = scene::count_of(scene, list);
    }
    report["textureBytes"] = total_bytes(scene.textures);
    report["meshBytes"] = total_bytes(scene.meshes);
    report["checkpoints"] = checkpoints_of(scene);
    return report;
}

void print(const Json& report) {
    const auto size_of = [&](const char* key) {
        const double kibibytes = report[key].get<double>() / 1024;
        return kibibytes < 1024 ? base::format("{:.1f} KiB", kibibytes)
                                : base::format("{:.1f} MiB", kibibytes / 1024);
    };
    const std::string kind = !report.contains("formatVersion")
                                 ? "a source"
                                 : base::format("{}, format version {}, {}",
                                                report["finished"] ? "a scene file" : "an unclosed recording",
                                                report["formatVersion"].dump(), size_of("fileBytes"));
    base::print_line(base::format("{}: {}, checked and sound", report["file"].get<std::string>(), kind));
    std::string assets;
    for (const auto& count : report["assets"].items()) {
        if (count.value() != 0)
            assets += base::format("{}{} {}", assets.empty() ? "" : ", ", count.key(), count.value().dump());
    }
    base::print_line("assets: " + (assets.empty() ? "none" : assets));
    base::print_line(base::format("in memory: {} of textures, {} of meshes\n", size_of("textureBytes"),
                                  size_of("meshBytes")));

    const auto print_row = [](const std::string& size, const std::string& counts, const std::string& name) {
        base::print_line(base::format("{:<11}{}  {}", size, counts, name));
    };
    constexpr std::array columns = {"instances", "triangles", "scenery",  "landblocks",
                                    "cells",     "lights",    "particles"};
    std::string heading;
    for (const char* column : columns) heading += base::format("{:>11}", column);
    print_row("size", heading, "checkpoint");
    for (const Json& checkpoint : report["checkpoints"]) {
        std::string counts;
        for (const char* column : columns) counts += base::format("{:>11}", checkpoint[column].dump());
        print_row(checkpoint["width"].dump() + "x" + checkpoint["height"].dump(), counts, checkpoint["name"]);
    }
}

}  // namespace

void add_inspect(Program& program) {
    Command& command = program.command("inspect", "Check every part of a scene, and list what it holds",
                                       "acrender inspect scene.bin --json");
    auto& settings = command.state<Settings>();
    command.positional("SCENE", settings.scene, "A scene file, or a source");
    command.flag("--json", settings.json, "Print JSON instead of a table");
    add_import_options(command, settings.import);
    command.action = [&settings] {
        const Json report = describe(settings);
        settings.json ? base::print_line(base::json_text(report)) : print(report);
        return base::ExitCode::passed;
    };
}

}  // namespace acrender::cli
