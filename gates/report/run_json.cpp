#include "gates/report/run_json.hpp"
#include "gates/report/json_arrays.hpp"

#include <nlohmann/json.hpp>

namespace acrender::gates {

namespace {

using base::Json;

void set_unless_empty(Json& json, const char* key, const std::string& text) {
    if (!text.empty()) json[key] = text;
}

Json device_json(const DeviceRecord& device) {
    Json json;
    json["backend"] = device.backend;
    json["device"] = device.device;
    json["driver"] = device.driver;
    json["apiVersion"] = device.api_version;
    return json;
}

Json frame_json(const FrameRecord& frame) {
    Json json;
    json["backend"] = frame.backend;
    json["file"] = frame.file;
    json["pixelHash"] = frame.pixel_hash;
    return json;
}

Json checkpoint_json(const CheckpointRecord& checkpoint, bool manifest) {
    Json json;
    json["name"] = checkpoint.name;
    json["index"] = checkpoint.index;
    json["width"] = checkpoint.size.width;
    json["height"] = checkpoint.size.height;
    if (manifest) {
        json["file"] = checkpoint.frames.at(0).file;
        json["pixelHash"] = checkpoint.frames.at(0).pixel_hash;
    } else {
        json["frames"] = array_of(checkpoint.frames, frame_json);
        set_unless_empty(json, "objectMap", checkpoint.object_map);
        json["coverage"] = checkpoint.coverage;
    }
    return json;
}

Json culprit_json(const Culprit& culprit) {
    Json json;
    json["object"] = culprit.object;
    json["material"] = culprit.material;
    json["renderer"] = culprit.renderer;
    json["pixels"] = culprit.pixels;
    json["change"] = culprit.change;
    json["bounds"] = culprit.bounds;
    return json;
}

Json bisection_json(const Bisection& bisection) {
    Json json;
    json["pass"] = bisection.pass;
    json["passIndex"] = bisection.pass_index;
    json["attachment"] = bisection.attachment;
    if (bisection.draw) json["draw"] = *bisection.draw;
    json["label"] = bisection.label;
    json["renderer"] = bisection.renderer;
    json["state"] = array_of(bisection.state, [](const Bisection::Setting& setting) {
        Json row;
        row["name"] = setting.name;
        row["values"] = setting.values;
        return row;
    });
    return json;
}

Json rule_json(const RuleRecord& rule) {
    Json json;
    json["scope"] = rule.scope;
    json["effect"] = rule.effect;
    json["reason"] = rule.reason;
    json["use"] = rule_use_names.at(static_cast<std::size_t>(rule.use));
    return json;
}

Json fault_json(const FaultRecord& fault) {
    Json json;
    json["fault"] = fault.fault;
    json["verdict"] = fault.verdict();
    json["caught"] = fault.caught;
    json["missed"] = fault.missed;
    return json;
}

}  // namespace

Json json_of(const RunOptions& options) {
    const render::RenderOptions& render = options.render;
    Json json;
    json["size"] = render.size ? Json::array({render.size->width, render.size->height}) : Json();
    json["msaa"] = render.samples;
    json["sampling"] = options.device.sampling == rhi::Sampling::native ? "native" : "portable";
    json["dayGroup"] = render.day_group ? Json(*render.day_group) : Json();
    json["disabled"] = render.disabled;
    json["validate"] = options.device.validate;
    json["plainTextures"] = options.device.plain_textures;
    json["arenaBudgetMiB"] = render.arena_budget >> 20;
    return json;
}

Json json_of(const Check& check) {
    Json json;
    json["checkpoint"] = check.checkpoint;
    json["kind"] = kind_names.at(static_cast<std::size_t>(check.kind));
    json["backend"] = check.backend;
    json["status"] = status_names.at(static_cast<std::size_t>(check.status));
    json["message"] = check.message;
    json.update(Json::parse(check.measurements));
    json["passed"] = check.passed();
    json["notes"] = check.notes;
    if (check.noise_pixels) json["noisePixels"] = *check.noise_pixels;
    json["culprits"] = array_of(check.culprits, culprit_json);
    if (check.bisection) json["bisection"] = bisection_json(*check.bisection);
    json["rules"] = check.rules;
    set_unless_empty(json, "expectedImage", check.expected_image);
    set_unless_empty(json, "actualImage", check.actual_image);
    set_unless_empty(json, "diffImage", check.diff_image);
    return json;
}

Json head_of(const Run& run) {
    const bool manifest = run.command == "replay";
    Json json;
    json["schemaVersion"] = run_schema_version;
    json["command"] = run.command;
    if (!manifest) json["passed"] = run.passed();
    json["complete"] = run.complete;
    json["scene"] = run.scene;
    if (manifest) {
        json.update(device_json(run.devices.at(0)));
    } else {
        json["devices"] = array_of(run.devices, device_json);
    }
    if (run.command != "compare") {
        json["options"] = json_of(run.options);
        json["shard"]["index"] = run.shard.index;
        json["shard"]["count"] = run.shard.count;
        json["plan"] = run.plan;
    }
    set_unless_empty(json, "expected", run.expected);
    set_unless_empty(json, "planted", run.planted);
    json["problems"] = run.problems;
    json["notes"] = run.notes;
    if (!manifest) {
        json["renderers"] = run.renderers;
        json["rules"] = array_of(run.rules, rule_json);
        json["selfTest"] = array_of(run.self_test, fault_json);
    }
    return json;
}

base::JsonList checkpoints_of(const Run& run) {
    return list_of("checkpoints", run.checkpoints, [manifest = run.command == "replay"](const auto& item) {
        return checkpoint_json(item, manifest);
    });
}

void write_run(const base::Path& folder, const Run& run) {
    std::vector lists = {checkpoints_of(run)};
    if (run.command != "replay")
        lists.push_back(list_of("results", run.checks, [](const Check& check) { return json_of(check); }));
    lists.push_back(list_of("files", run.files, [](const auto& entry) {
        return Json{{"file", entry.first}, {"hash", entry.second}};
    }));
    base::AtomicFile file(folder / run.index_file());
    const auto write = [&](std::string_view text) { file.write(base::bytes_of(text)); };
    base::stream_json(head_of(run), lists, base::JsonLayout::indented, write);
    write("\n");
    file.commit();
}

}  // namespace acrender::gates
