#include "core/render/streamer.hpp"

#include <bit>

#include "core/base/text.hpp"

namespace acrender::render {

namespace {

std::shared_ptr<const scene::Shot> shot_of(const scene::OffscreenView& view, const scene::Shot& outer) {
    return std::make_shared<const scene::Shot>(scene::Shot{.camera = view.camera,
                                                           .time = outer.time,
                                                           .seed = outer.seed,
                                                           .background = view.background,
                                                           .lighting = view.lighting,
                                                           .contents = view.contents});
}

Resident enrol(const std::shared_ptr<Population>& population, ObjectTable& objects) {
    return {population, objects.reserve(population->id_count(),
                                        [population](std::uint32_t id) { return population->describe(id); })};
}

// Adds the residents' lights to the table, and lets each of them shine on all the residents.
LightRange light_together(std::span<const Resident> residents, LightTable& table, const Features& features) {
    LightRange all = {.first = static_cast<std::uint32_t>(table.records().size())};
    for (const Resident& resident : residents)
        all.count += table.add(resident.population->contents().lights, features).count;
    std::uint32_t own = all.first;
    for (const Resident& resident : residents) {
        resident.population->light(table, all, own);
        own += resident.population->contents().lights.size();
    }
    return all;
}

std::uint32_t anisotropy_of(const scene::Shot& shot, const Features& features) {
    return features.has(Feature::anisotropy) ? shot.anisotropy : 1;
}

std::uint32_t shader_features_of(const scene::Shot& shot, const Features& features) {
    const scene::LightingMode mode =
        features.has(Feature::lighting_mode) ? shot.lighting_mode : scene::LightingMode::per_pixel;
    const bool debug = shot.light_debug != scene::LightDebug::off || mode == scene::LightingMode::unlit;
    return (mode == scene::LightingMode::per_vertex ? shader_per_vertex : 0) | (debug ? shader_debug : 0) |
           std::countr_zero(anisotropy_of(shot, features)) << shader_taps_shift;
}

void add_debug_lines(Stage& stage, ObjectTable& objects) {
    std::uint32_t id = objects.reserve(stage.shot->lines.size(), [shot = stage.shot](std::uint32_t i) {
        const std::string& name = shot->lines[i].name;
        return ObjectInfo{name.empty() ? base::format("line #{}", i + 1) : name, "", "lines"};
    });
    for (const scene::DebugLine& line : stage.shot->lines) {
        for (std::size_t i = 1; i < line.points.size(); ++i) {
            (line.depth_test ? stage.tested_lines : stage.untested_lines)
                .push_back({line.points[i - 1], line.points[i], line.color, line.color, line.width, id});
        }
        ++id;
    }
}

void add_textures(const Stage& stage, const scene::Scene& scene, std::vector<TextureRef>& textures) {
    const scene::Shot& shot = *stage.shot;
    if (const scene::Sky* sky = stage.environment.sky)
        textures.insert(textures.end(), {sky->clouds, sky->moon});
    if (stage.landscape) textures.push_back(stage.landscape->field().terrain().masks);
    if (shot.transit) textures.push_back(shot.transit->texture);
    for (const scene::Decal& decal : shot.effects.decals) textures.push_back(decal.texture);
    for (const scene::UiElement& element : shot.ui) {
        textures.push_back(element.texture);
        if (element.font) textures.push_back(scene.fonts[element.font.index].atlas);
    }
}

}  // namespace

void Streamer::prepare(const std::shared_ptr<const scene::Shot>& shot, Size size, ObjectTable& objects) {
    stages_.clear();
    Stage& stage = stages_.emplace_back(make_stage(shot, size, objects));
    choose_landscape(stage, objects);
    populate_outdoors(stage, objects, true);
    populate_cells(stage, objects);
    if (assets_.features.has(Feature::lines)) add_debug_lines(stage, objects);
    if (stage.landscape) {
        const float offset = shot->effects.reflections
                                 ? glm::distance(shot->effects.reflections->position, shot->camera.position)
                                 : 0;
        landscape_->stream(shot->camera.position, stage.reach + offset, stage.lights, stage.outdoor_lights,
                           assets_.features);
    }
    for (const scene::OffscreenView& view : shot->views) {
        populate_outdoors(
            stages_.emplace_back(make_stage(shot_of(view, *shot), {view.width, view.height}, objects)),
            objects, false);
    }
    for (Stage& each : stages_) {
        if (!each.lights.records().empty()) each.shader_features |= shader_local_lights;
    }
    load();
}

Stage Streamer::make_stage(const std::shared_ptr<const scene::Shot>& shot, Size size,
                           ObjectTable& objects) const {
    const Features& features = assets_.features;
    Environment environment = shot->sky ? environment_of(assets_.scene.skies[shot->sky.index],
                                                         day_group_.value_or(shot->day_group), shot->hour)
                                        : environment_of(shot->lighting);
    if (shot->fog) environment.fog = shot->fog;
    if (shot->weather) environment.weather = *shot->weather;
    if (!features.has(Feature::fog)) environment.fog.reset();
    if (!features.has(Feature::weather)) environment.weather = {};
    if (!features.has(Feature::sky)) environment.sky = nullptr;
    return {.shot = shot,
            .size = size,
            .reach = reach_of(shot->camera, size),
            .environment = environment,
            .shader_features = shader_features_of(*shot, features),
            .sky_id = objects.reserve({"sky", "", "sky"}),
            .weather_id = objects.reserve(
                {environment.weather.kind == scene::WeatherKind::snow ? "snow" : "rain", "", "weather"}),
            .transit_id = objects.reserve({"transit tunnel", "", "transit"})};
}

void Streamer::choose_landscape(Stage& stage, ObjectTable& objects) {
    const scene::Ref<scene::Terrain> terrain = stage.shot->terrain;
    if (!terrain) return;
    if (!landscape_ || landscape_->reference() != terrain)
        landscape_.emplace(assets_.device, assets_.scene, terrain, assets_.textures);
    stage.landscape = &*landscape_;
    stage.first_landblock_id =
        objects.reserve(landscape_->field().landblock_count(), [this](std::uint32_t landblock) {
            return ObjectInfo{landscape_->name_of(landblock), "", "terrain"};
        });
}

void Streamer::populate_outdoors(Stage& stage, ObjectTable& objects, bool with_groups) {
    const scene::Shot& shot = *stage.shot;
    const auto populate = [&](std::shared_ptr<const scene::Contents> contents, const std::string& owner) {
        return std::make_shared<Population>(
            std::move(contents), PopulationSource{assets_.scene, assets_.catalog, assets_.features,
                                                  stage.landscape ? &stage.landscape->field() : nullptr,
                                                  owner, false, assets_.on_gpu});
    };
    if (with_groups) {
        auto known = std::exchange(groups_, {});
        for (const scene::Ref<scene::Group> reference : shot.groups) {
            const std::pair key = {reference.index, shot.terrain.index};
            const scene::Group& group = assets_.scene.groups[reference.index];
            if (!known[key]) known[key] = populate(group.contents.load(), group.name);
            stage.outdoors.push_back(enrol(groups_[key] = known[key], objects));
        }
    }
    stage.outdoors.push_back(enrol(populate({stage.shot, &shot.contents}, ""), objects));
    stage.outdoor_lights = light_together(stage.outdoors, stage.lights, assets_.features);
}

void Streamer::populate_cells(Stage& stage, ObjectTable& objects) {
    auto known = std::exchange(buildings_, {});
    if (!assets_.features.has(Feature::cells)) return;
    for (const scene::Ref<scene::Interior> reference : stage.shot->interiors) {
        Building& building = known[reference.index];
        if (!building.rooms) {
            building.rooms = assets_.scene.interiors[reference.index].rooms.load();
            for (const scene::Cell& cell : building.rooms->cells) {
                building.cells.push_back(std::make_shared<Population>(
                    std::shared_ptr<const scene::Contents>(building.rooms, &cell.contents),
                    PopulationSource{assets_.scene, assets_.catalog, assets_.features, nullptr, cell.name,
                                     true}));
            }
        }
        buildings_[reference.index] = building;
        stage.graph.add(*building.rooms);
        for (const std::shared_ptr<Population>& cell : building.cells)
            stage.cells.push_back(enrol(cell, objects));
        light_together(std::span(stage.cells).last(building.cells.size()), stage.lights, assets_.features);
    }
}

void Streamer::load() {
    Catalog& catalog = assets_.catalog;
    Needs needs = catalog.no_needs();
    std::vector<TextureRef> textures;
    std::vector<Resident*> everyone;
    for (Stage& stage : stages_) {
        const scene::Shot& shot = *stage.shot;
        for (auto* residents : {&stage.outdoors, &stage.cells}) {
            for (Resident& resident : *residents) {
                everyone.push_back(&resident);
                if (resident.population->highlighted) stage.shader_features |= shader_highlights;
                resident.population->add_needs(catalog, shot.camera.position, stage.reach, needs);
                if (const auto& cube = shot.effects.reflections)
                    resident.population->add_needs(catalog, cube->position, stage.reach, needs);
            }
        }
        add_textures(stage, assets_.scene, textures);
    }

    std::vector<MeshArena::Key> meshes;
    catalog.list(needs, meshes, textures);
    if (main().landscape) {
        for (const Landscape::Block& block : landscape_->blocks()) meshes.push_back(block.key);
    }

    const std::uint32_t anisotropy = anisotropy_of(*main().shot, assets_.features);
    assets_.instances.load(everyone);
    assets_.textures.load(textures, anisotropy);
    assets_.arena.load(meshes, [&](MeshArena::Key key) {
        return Landscape::owns(key) ? landscape_->read_mesh(key, assets_.features) : catalog.read_mesh(key);
    });
    catalog.locate(needs, assets_.arena, assets_.textures);
    if (main().landscape) landscape_->locate(assets_.arena, anisotropy);
}

}  // namespace acrender::render
