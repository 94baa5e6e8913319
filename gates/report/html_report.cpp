// Decides which images go inside report.html. The page itself is in assets/.
#include <nlohmann/json.hpp>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/image/png.hpp"
#include "gates/report/json_arrays.hpp"
#include "gates/report/page.hpp"
#include "gates/report/reports.hpp"
#include "gates/report/run_json.hpp"
#include "gates/report/thumbnail.hpp"
#include "report_assets.hpp"

namespace acrender::gates {

namespace {

// Beyond these totals an image is only linked, with a thumbnail for when the report travels alone.
constexpr std::uint64_t failure_budget = std::uint64_t{48} << 20;
constexpr std::uint64_t other_budget = std::uint64_t{6} << 20;

constexpr std::size_t thumbnails_at_once = 128;

// Equal files share one of these.
struct Picture {
    base::Path path;
    bool embedded = false;
    render::Size size = {};
    std::size_t first_blob = 0;
};

class Gallery {
public:
    Gallery(const Run& run, const base::Path& folder) : folder_(folder) {
        for (const bool failures : {true, false}) {
            for (const Check& check : run.checks) {
                const bool paired = !check.expected_image.empty() && !check.actual_image.empty();
                if ((paired && check.status != Status::passed) == failures)
                    add(check, failures ? failure_budget : other_budget);
            }
        }
    }

    // Each picture's thumbnail and, if it is embedded, its file.
    void make_blobs(const std::function<void(base::ByteView)>& add) {
        const std::uint32_t longest = pictures_.size() <= 100 ? 640 : pictures_.size() <= 400 ? 320 : 192;
        std::size_t blobs = 0;
        for (std::size_t first = 0; first < pictures_.size(); first += thumbnails_at_once) {
            std::vector<base::Bytes> thumbnails(std::min(thumbnails_at_once, pictures_.size() - first));
            base::parallel_for(thumbnails.size(), [&](std::size_t i) {
                Picture& picture = pictures_[first + i];
                try {
                    const image::Image image = image::read_png(picture.path);
                    picture.size = {image.width, image.height};
                    thumbnails[i] = thumbnail(image, picture.embedded ? 192 : longest);
                } catch (const base::Error&) {
                    picture.embedded = false;  // its check already says what is wrong with it
                }
            });
            for (std::size_t i = 0; i < thumbnails.size(); ++i) {
                Picture& picture = pictures_[first + i];
                picture.first_blob = blobs;
                add(thumbnails[i]);
                if (picture.embedded) add(base::MappedFile(picture.path).bytes());
                blobs += picture.embedded ? 2 : 1;
            }
        }
    }

    // After make_blobs(): each readable image's file, size and blobs.
    void list_images(const std::function<void(const base::Json&)>& add) const {
        for (const auto& [file, index] : by_file_) {
            const Picture& picture = pictures_[index];
            if (picture.size.width == 0) continue;
            base::Json entry = {{"file", file},
                                {"width", picture.size.width},
                                {"height", picture.size.height},
                                {"thumbnail", picture.first_blob}};
            if (picture.embedded) entry["full"] = picture.first_blob + 1;
            add(entry);
        }
    }

private:
    // A check's images are embedded together or not at all.
    void add(const Check& check, std::uint64_t budget) {
        std::map<std::size_t, std::uint64_t> sizes;
        for (const std::string* file : {&check.expected_image, &check.actual_image, &check.diff_image}) {
            std::error_code missing;
            const std::uint64_t size = file->empty() ? 0 : file_size(folder_ / *file, missing);
            if (size == 0 || missing) continue;
            const std::size_t index = picture_of(*file);
            // The page draws its own heat map, but only the diff image knows what is masked.
            if (!pictures_[index].embedded && (file != &check.diff_image || has_mask(check)))
                sizes[index] = size;
        }
        std::uint64_t total = embedded_bytes_;
        for (const auto& [index, size] : sizes) total += size;
        if (total > budget) return;
        embedded_bytes_ = total;
        for (const auto& [index, size] : sizes) pictures_[index].embedded = true;
    }

    static bool has_mask(const Check& check) {
        const base::Json json = base::Json::parse(check.measurements);
        return json.value("comparedPixels", 0.0) != json.value("width", 0.0) * json.value("height", 0.0);
    }

    std::size_t picture_of(const std::string& file) {
        if (const auto known = by_file_.find(file); known != by_file_.end()) return known->second;
        const auto [entry, fresh] =
            by_hash_.emplace(file_hash(base::MappedFile(folder_ / file).bytes()), pictures_.size());
        if (fresh) pictures_.push_back({.path = folder_ / file});
        return by_file_[file] = entry->second;
    }

    const base::Path& folder_;
    std::vector<Picture> pictures_;
    std::map<std::string, std::size_t> by_file_;
    std::map<std::string, std::size_t> by_hash_;
    std::uint64_t embedded_bytes_ = 0;
};

base::Json result_of(const Check& check, const Run& run, const base::Path& folder) {
    base::Json result = json_of(check);
    if (check.passed()) return result;
    // Beside a check that passed, the command names this checkpoint alone.
    const Run alone = {.expected = run.expected,
                       .planted = run.planted,
                       .complete = run.complete,
                       .checks = {check, {.status = Status::passed}}};
    result["approve"] = approve_command(alone, folder);
    return result;
}

}  // namespace

void html_report(const Run& run, const base::Path& folder, const base::TextSink& sink) {
    base::Json data = head_of(run);
    data["headline"] = headline(run);
    data["optionsText"] = describe(run.options);
    data["approve"] = approve_command(run, folder);
    for (std::size_t i = 0; i < run.rules.size(); ++i) data["rules"][i]["advice"] = advice_for(run.rules[i]);
    Gallery gallery(run, folder);
    render_page({.title = base::format("{} {}", run.passed() ? "PASS" : "FAIL", run.scene),
                 .style = assets::gate_css,
                 .scripts = {assets::viewer_js, assets::gate_js},
                 .blobs = [&](const auto& add) { gallery.make_blobs(add); },
                 .lists = {checkpoints_of(run),
                           list_of("results", run.checks,
                                   [&](const Check& check) { return result_of(check, run, folder); }),
                           {"images", [&](const auto& add) { gallery.list_images(add); }}}},
                data, sink);
}

}  // namespace acrender::gates
