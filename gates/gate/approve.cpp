#include "gates/gate/approve.hpp"

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "gates/compare/compare.hpp"
#include "gates/gate/baseline.hpp"
#include "gates/report/output_folder.hpp"
#include "gates/report/run_reader.hpp"

namespace acrender::gates {

namespace {

using Action = Approval::Action;

void check_approvable(const Run& run, const ApproveSettings& settings) {
    if (!run.complete || !run.problems.empty()) {
        base::fail_input("{}: is an unfinished run, so it cannot be approved. Repeat the run.{}",
                         settings.run, run.problems.empty() ? "" : " Its problem: " + run.problems[0]);
    }
    if (!run.planted.empty())
        base::fail_input("{}: was drawn with --plant {}. Approve a run without it.", settings.run,
                         run.planted);
    if (lies_in(settings.expected, settings.run)) {
        base::fail_input("{}: is part of the run {}. Keep the baseline in a folder of its own.",
                         settings.expected, settings.run);
    }
    for (const std::string& glob : settings.globs) {
        const auto drawn = [&](const CheckpointRecord& item) { return matches(glob, item.name); };
        const auto checked = [&](const Check& item) { return matches(glob, item.checkpoint); };
        if (std::none_of(run.checkpoints.begin(), run.checkpoints.end(), drawn) &&
            std::none_of(run.checks.begin(), run.checks.end(), checked)) {
            base::fail_input("--checkpoint '{}' matches nothing in {}. Its report lists the checkpoints.",
                             glob, settings.run);
        }
    }
}

// The next baseline, worked out before anything is written.
class Proposal {
public:
    Proposal(const ApproveSettings& settings, const Run& run, const Baseline& baseline)
        : entries(baseline.entries()), settings_(settings), run_(run), baseline_(baseline) {
        adopt_entries();
        for (const Check& check : run.checks) {
            if (matches_any(settings.globs, check.checkpoint)) consider(check);
        }
        for (const auto& [name, entry] : entries) taken_.insert(folded(entry.file));
        for (const CheckpointRecord& checkpoint : run.checkpoints) {
            if (matches_any(settings.globs, checkpoint.name)) consider(checkpoint);
        }
        base::parallel_for(replaced_.size(), [&](std::size_t i) { measure(replaced_[i]); });
    }

    Approval approval;
    std::map<std::string, BaselineEntry> entries;
    std::map<std::string, std::string> sources;  // for each file to write, the run's file

private:
    struct Replacement {
        std::size_t change = 0;
        base::Path old_image;
        base::Path new_image;
    };

    // A checkpoint's entry follows it to a renamed scene, or to another, even if it is not approved now.
    void adopt_entries() {
        bool known = false;
        for (const CheckpointRecord& checkpoint : run_.checkpoints) {
            const auto entry = entries.find(checkpoint.name);
            if (entry == entries.end()) continue;
            known = known || entry->second.scene == run_.scene;
            entry->second.scene = run_.scene;
        }
        for (const Check& check : run_.checks) {
            const BaselineEntry* entry = baseline_.entry(check.checkpoint);
            if (known || settings_.prune || entry == nullptr || entry->scene != run_.scene) continue;
            base::fail_input(
                "{}: has '{}' from a scene called '{}' that shares no checkpoint with this run. If that is "
                "another scene, rename one of the two or give each its own baseline. If it is this one, add "
                "--prune.",
                settings_.expected, entry->name, entry->scene);
        }
    }

    bool gated_here() const {
        std::error_code missing;
        return std::filesystem::equivalent(run_.expected, settings_.expected, missing);
    }

    void consider(const Check& check) {
        const auto entry = entries.find(check.checkpoint);
        const bool obsolete = check.status == Status::obsolete && entry != entries.end();
        if (obsolete && (entry->second.scene == run_.scene || (settings_.prune && gated_here()))) {
            entries.erase(check.checkpoint);
            approval.changes.push_back({check.checkpoint, Action::removed, "the scene no longer has it"});
        } else if (obsolete) {
            approval.warnings.push_back(
                base::format("{}: is kept, since it was approved for the scene '{}'. If that was this one, "
                             "--prune removes it.",
                             check.checkpoint, entry->second.scene));
        } else if (!check.passed() && check.kind != CheckKind::baseline) {
            approval.warnings.push_back(base::format("{}: failed its {} check, which no baseline can fix.",
                                                     check.checkpoint, check.title()));
        }
    }

    const FrameRecord& frame_of(const CheckpointRecord& checkpoint) const {
        for (const FrameRecord& frame : checkpoint.frames) {
            if (settings_.backend.empty() || frame.backend == settings_.backend) return frame;
        }
        base::fail_input("{}: has no images from {}. Leave --backend out.", settings_.run, settings_.backend);
    }

    // A new checkpoint's own name, unless another entry has that on a file system that ignores case.
    std::string new_name(const CheckpointRecord& checkpoint, const std::string& stem) {
        std::string name = baseline_.image_name(checkpoint.name, stem);
        if (name.empty()) name = file_stems({stem})[0] + ".png";
        while (!taken_.insert(folded(name)).second) name.insert(name.size() - 4, "~");
        return name;
    }

    void consider(const CheckpointRecord& checkpoint) {
        const FrameRecord& frame = frame_of(checkpoint);
        const BaselineEntry* old = baseline_.entry(checkpoint.name);
        BaselineEntry entry = {
            .name = checkpoint.name,
            .scene = run_.scene,
            .file = old != nullptr ? old->file : new_name(checkpoint, base::Path(frame.file).stem()),
            .file_hash = run_.files.at(frame.file),
            .pixel_hash = frame.pixel_hash,
            .options = run_.options};
        if (!is_hash(frame.pixel_hash)) {
            base::fail_input("{}: has a damaged pixel hash for '{}'. Repeat the run.", settings_.run,
                             checkpoint.name);
        }
        for (const DeviceRecord& device : run_.devices) {
            if (device.backend == frame.backend && entry.device.backend.empty()) entry.device = device;
        }
        const base::Path old_image = baseline_.locate(entry.file, old != nullptr ? old->file_hash : "");
        const bool same_image = has_hash(old_image, entry.file_hash);
        // A run that matches the baseline draws a lesser object map, so the baseline's is kept.
        const bool keep_map =
            same_image && old != nullptr && old->file_hash == entry.file_hash && !old->object_map.empty() &&
            has_hash(baseline_.locate(old->object_map, old->object_map_hash), old->object_map_hash);
        if (keep_map) {
            entry.object_map = old->object_map;
            entry.object_map_hash = old->object_map_hash;
        } else if (!checkpoint.object_map.empty()) {
            entry.object_map = object_map_name(base::Path(entry.file).stem());
            entry.object_map_hash = run_.files.at(checkpoint.object_map);
            sources[entry.object_map] = checkpoint.object_map;
        }
        if (!same_image) sources[entry.file] = frame.file;
        if (same_image && old != nullptr) entry.device = old->device;

        std::error_code missing;
        const Action action = same_image                   ? Action::unchanged
                              : exists(old_image, missing) ? Action::replaced
                                                           : Action::added;
        std::string detail;
        if (action == Action::replaced) {
            replaced_.push_back({approval.changes.size(), old_image, settings_.run / frame.file});
            if (old != nullptr)
                detail = base::format("; the old one came from {} on {} with {}", old->scene,
                                      old->device.driver, describe(old->options));
        }
        approval.changes.push_back({checkpoint.name, action, detail});
        entries[checkpoint.name] = entry;
    }

    void measure(const Replacement& replacement) {
        std::string text;
        try {
            const Comparison result = compare(replacement.old_image, replacement.new_image, {}, {}, 1);
            text = result.size_mismatch ? base::format("{}x{} becomes {}x{}", result.width, result.height,
                                                       result.actual_width, result.actual_height)
                                        : base::format("{} pixels differ by more than {}",
                                                       result.differing_pixels, result.tolerance);
        } catch (const base::Error&) {
            text = "the old image is unreadable";
        }
        approval.changes[replacement.change].detail.insert(0, text);
    }

    const ApproveSettings& settings_;
    const Run& run_;
    const Baseline& baseline_;
    std::set<std::string> taken_;
    std::vector<Replacement> replaced_;
};

}  // namespace

Approval approve(const ApproveSettings& settings) {
    const Run run = read_run(settings.run);
    check_approvable(run, settings);
    std::vector<std::string> drawn;
    for (const CheckpointRecord& checkpoint : run.checkpoints) {
        for (const FrameRecord& frame : checkpoint.frames) drawn.push_back(frame.file);
        if (!checkpoint.object_map.empty()) drawn.push_back(checkpoint.object_map);
    }
    base::parallel_for(drawn.size(), [&](std::size_t i) { read_run_file(settings.run, run, drawn[i]); });

    std::error_code error;
    FolderLock lock;
    if (is_directory(settings.expected, error)) lock.acquire(settings.expected);
    const Baseline baseline(settings.expected);
    const Proposal proposal(settings, run, baseline);
    if (settings.dry_run) return proposal.approval;

    create_directories(settings.expected, error);
    if (error) base::fail_run("{}: cannot be created: {}.", settings.expected, error.message());
    lock.acquire(settings.expected);
    std::vector<std::string> changed;
    changed.reserve(proposal.sources.size());
    for (const auto& [file, source] : proposal.sources) changed.push_back(file);
    baseline.replace(proposal.entries, changed, [&](const std::string& file) {
        return read_run_file(settings.run, run, proposal.sources.at(file));
    });
    return proposal.approval;
}

}  // namespace acrender::gates
