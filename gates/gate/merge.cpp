#include "gates/gate/merge.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "gates/replay/recorder.hpp"
#include "gates/report/reports.hpp"
#include "gates/report/run_reader.hpp"

namespace acrender::gates {

namespace {

template <class Item>
void append(std::vector<Item>& to, const std::vector<Item>& from) {
    to.insert(to.end(), from.begin(), from.end());
}

template <class Item>
void append_new(std::vector<Item>& to, const std::vector<Item>& from) {
    for (const Item& item : from) {
        if (std::find(to.begin(), to.end(), item) == to.end()) to.push_back(item);
    }
}

bool same_run(const Run& a, const Run& b) {
    return a.command == b.command && a.scene == b.scene && a.plan == b.plan &&
           a.shard.count == b.shard.count && a.rules.size() == b.rules.size() &&
           a.self_test.size() == b.self_test.size();
}

void absorb(Run& merged, const Run& shard) {
    append_new(merged.devices, shard.devices);
    append_new(merged.notes, shard.notes);
    append(merged.problems, shard.problems);
    append(merged.checkpoints, shard.checkpoints);
    append(merged.checks, shard.checks);
    if (merged.planted.empty()) merged.planted = shard.planted;
    for (std::size_t i = 0; i < shard.rules.size(); ++i)
        merged.rules[i].use = std::max(merged.rules[i].use, shard.rules[i].use);
    for (std::size_t i = 0; i < shard.self_test.size(); ++i) {
        append(merged.self_test[i].caught, shard.self_test[i].caught);
        append(merged.self_test[i].missed, shard.self_test[i].missed);
    }
}

}  // namespace

OutputFolder merge_output(const std::vector<base::Path>& folders, const base::Path& out) {
    for (const base::Path& folder : folders) {
        if (lies_in(out, folder))
            base::fail_input("{}: is both an input and the output. Merge into another folder.", folder);
    }
    return {out, {}};
}

Run merge(const std::vector<base::Path>& folders, const base::Path& out) {
    OutputFolder output = merge_output(folders, out);
    std::vector<Run> shards;
    std::map<std::uint32_t, std::size_t> by_index;
    std::vector<std::string> problems;
    for (const base::Path& folder : folders) {
        const Run& shard = shards.emplace_back(read_run(folder));
        if (!same_run(shards[0], shard)) {
            base::fail_input(
                "{} and {}: are not shards of one run. Give every shard the same scene, options and shard "
                "count.",
                folders[0], folder);
        }
        const auto [first, fresh] = by_index.emplace(shard.shard.index, shards.size() - 1);
        const std::string name = base::format("shard {}/{}", shard.shard.index, shard.shard.count);
        if (!fresh)
            problems.push_back(
                base::format("{} is doubled: {} and {}.", name, folders[first->second], folder));
        if (!shard.complete) problems.push_back(base::format("{} did not finish: {}.", name, folder));
    }
    const Run& model = shards.at(0);
    for (std::uint32_t index = 1; index <= model.shard.count && problems.size() < 100; ++index) {
        if (!by_index.contains(index))
            problems.push_back(base::format("shard {}/{} is missing.", index, model.shard.count));
    }

    Run merged = {.command = model.command,
                  .scene = model.scene,
                  .options = model.options,
                  .plan = model.plan,
                  .expected = model.expected,
                  .problems = problems,
                  .renderers = model.renderers,
                  .rules = model.rules};
    for (const FaultRecord& fault : model.self_test) merged.self_test.push_back({.fault = fault.fault});
    std::vector<std::pair<std::size_t, const std::string*>> copies;
    for (const auto& [index, at] : by_index) {
        absorb(merged, shards[at]);
        for (const auto& [file, hash] : shards[at].files) {
            if (!is_presentation(file)) copies.emplace_back(at, &file);
        }
    }
    merged.complete = merged.problems.empty();
    output.check(merged.index_file());
    if (merged.command == "gate") check_reports(output);
    // A damaged shard is found before the first write clears an earlier run.
    base::parallel_for(copies.size(), [&](std::size_t i) {
        const auto [at, file] = copies[i];
        read_run_file(folders[at], shards[at], *file);
        output.check(*file);
    });
    base::parallel_for(copies.size(), [&](std::size_t i) {
        const auto [at, file] = copies[i];
        output.write(*file, read_run_file(folders[at], shards[at], *file));
    });
    publish(output, merged, merged.command == "gate" ? write_reports : Recorder::Present());
    output.drop_journal();
    return merged;
}

}  // namespace acrender::gates
