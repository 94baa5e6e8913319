#include "gates/gate/leftovers.hpp"

#include "core/base/text.hpp"
#include "gates/report/reports.hpp"

namespace acrender::gates {

namespace {

void add_obsolete(Run& run, const std::string& name, std::string message) {
    Check& check = run.checks.emplace_back(Check{.checkpoint = name});
    set_comparison(check, {});
    check.status = Status::obsolete;
    check.message = std::move(message);
}

}  // namespace

void check_leftovers(Run& run, const Baseline& baseline, const std::vector<std::string>& names,
                     const std::vector<std::string>& globs, const std::vector<base::Path>& masks) {
    const std::set<std::string> present(names.begin(), names.end());
    const std::set<std::string> own = baseline.names_of_scene(run.scene, present);
    std::set<std::string> accounted;
    const std::vector<std::string> stems = file_stems(names);
    for (std::size_t i = 0; i < names.size(); ++i) accounted.insert(baseline.image_name(names[i], stems[i]));
    for (const auto& [name, entry] : baseline.entries()) {
        if (!own.contains(entry.scene) || present.contains(name)) continue;
        accounted.insert(entry.file);
        if (!matches_any(globs, name)) continue;
        const std::string remedy =
            entry.scene == run.scene
                ? "approving removes it"
                : base::format(
                      "it was approved for the scene '{}', so approving removes it only with --prune",
                      entry.scene);
        add_obsolete(run, name, "the baseline has this checkpoint, but the scene does not; " + remedy);
    }
    for (const base::Path& mask : masks) {
        if (lies_in(mask, baseline.folder() / mask.filename())) accounted.insert(mask.filename());
    }

    std::vector<std::string> strays;
    for (const auto& [stem, file] : baseline.pngs()) {
        if (accounted.contains(file)) continue;
        if (!baseline.entries().empty()) {
            strays.push_back(file);
        } else if (matches_any(globs, stem)) {
            // Without an index, nothing says that it is not a lost checkpoint's.
            add_obsolete(
                run, stem,
                base::format("the scene has no checkpoint for {}; remove that, or approve to record which "
                             "images are this scene's",
                             file));
        }
    }
    if (!strays.empty()) {
        run.notes.push_back(
            base::format("PNGs in {} that belong to no checkpoint of this scene: {}, such as {}.",
                         baseline.folder(), strays.size(), strays[0]));
    }
}

}  // namespace acrender::gates
