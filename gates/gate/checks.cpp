#include "gates/gate/checks.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/base/error.hpp"
#include "core/image/png.hpp"
#include "gates/compare/describe.hpp"
#include "gates/gate/culprits.hpp"
#include "gates/report/reports.hpp"

namespace acrender::gates {

namespace {

// One colour, but for the rounding that drivers may differ by, or nothing but transparency.
bool is_blank(const image::Image& image) {
    constexpr int slack = 2;
    const base::Bytes& bytes = image.pixels;
    for (std::size_t i = 4; i < bytes.size(); ++i) {
        if (std::abs(bytes[i] - bytes[i % 4]) > slack && (bytes[3] != 0 || bytes[i | 3] != 0)) return false;
    }
    return true;
}

std::uint64_t overlap(const PixelSet& a, const PixelSet& b) {
    if (a.width() != b.width() || a.height() != b.height()) return 0;
    std::uint64_t count = 0;
    for (std::uint32_t y = 0; y < a.height(); ++y) {
        for (std::size_t i = 0; i < a.row(y).size(); ++i) count += std::popcount(a.row(y)[i] & b.row(y)[i]);
    }
    return count;
}

// What one backend made of the checkpoint.
struct Drawing {
    std::shared_ptr<const image::Image> image;
    std::string hash;
    std::optional<image::Image> again;
    std::optional<ObjectMap> objects;
    bool sees_behind = false;

    std::shared_ptr<const base::Bytes> png;
    std::string file;
    PixelSet noise;  // where `again` differs
};

// A check whose images differ beyond its limits, and that is yet to be explained.
struct Failure {
    std::size_t check = 0;
    std::size_t side = 0;  // the backend of the actual image
    PixelSet differing;
};

class Examination {
public:
    Examination(const GateContext& context, const Checkpoint& checkpoint)
        : context_(context),
          checkpoint_(checkpoint),
          name_(checkpoint.info.name),
          entry_(context.baseline != nullptr ? context.baseline->entry(name_) : nullptr) {}

    CheckpointVerdict run() {
        draw();
        save_frames();
        for (std::size_t side = 1; side < drawings_.size(); ++side) check_differential(side);
        if (context_.baseline != nullptr) check_baseline();
        const bool repeat = context_.settings.always_repeat || !failures_.empty();
        for (std::size_t side = 0; repeat && side < drawings_.size(); ++side) check_repeat(side);
        for (std::size_t side = 0; side < drawings_.size(); ++side) check_coverage(side);
        for (const Failure& failure : failures_) explain(failure);
        save_object_map();
        if (context_.settings.self_test) self_test();
        return std::move(verdict_);
    }

private:
    DeviceThread& device(std::size_t side) const { return *context_.devices[side]; }

    std::optional<Fault> fault_of(std::size_t side) const {
        return side + 1 == context_.devices.size() ? context_.settings.planted : std::nullopt;
    }

    void draw() {
        // Only a frame that may yet be approved needs to show what lies behind blended objects.
        const std::string approved =
            entry_ != nullptr && !entry_->object_map.empty() ? entry_->pixel_hash : "";
        std::vector<std::future<Drawing>> futures;
        futures.reserve(context_.devices.size());
        for (std::size_t side = 0; side < context_.devices.size(); ++side) {
            futures.push_back(device(side).post([checkpoint = &checkpoint_, fault = fault_of(side),
                                                 repeat = context_.settings.always_repeat, first = side == 0,
                                                 approved](Stage& stage) {
                Drawing drawing;
                drawing.image = std::make_shared<image::Image>(render_frame(stage, *checkpoint, fault));
                drawing.hash = pixel_hash(*drawing.image);
                if (repeat) drawing.again = render_frame(stage, *checkpoint, fault);
                drawing.sees_behind = first && drawing.hash != approved;
                if (first) drawing.objects = render_object_map(stage, *checkpoint, drawing.sees_behind);
                return drawing;
            }));
        }
        for (std::future<Drawing>& future : futures) drawings_.push_back(future.get());
    }

    void save_frames() {
        const Drawing& first = drawings_[0];
        verdict_.record = {.name = name_,
                           .index = checkpoint_.index,
                           .size = {first.image->width, first.image->height},
                           .coverage = coverage_of(*first.objects)};
        for (std::size_t side = 0; side < drawings_.size(); ++side) {
            Drawing& drawing = drawings_[side];
            drawing.png = side > 0 && drawing.hash == first.hash
                              ? first.png
                              : std::make_shared<base::Bytes>(image::encode_png(*drawing.image));
            drawing.file = save(device(side).backend, *drawing.png);
            verdict_.record.frames.push_back({device(side).backend, drawing.file, drawing.hash});
        }
    }

    std::string save(const std::string& folder, base::ByteView png) const {
        std::string file = base::format("{}/{}.png", folder, checkpoint_.stem);
        context_.folder.write(file, png);
        return file;
    }

    Check& add_check(CheckKind kind, const std::string& backend, std::size_t side) {
        Check& check = verdict_.checks.emplace_back(Check{
            .checkpoint = name_, .kind = kind, .backend = backend, .actual_image = drawings_[side].file});
        check.rules = context_.rules.matching(check);
        return check;
    }

    Comparison compare_under(const std::vector<std::size_t>& rules, const ImageSource& expected,
                             const image::Image& actual, const CompareOutputs& outputs = {}) const {
        try {
            return compare(expected, actual, context_.rules.limits(context_.limits, rules), outputs, 1);
        } catch (const base::Error& error) {
            throw base::Error(error.code(), base::format("checkpoint '{}': {}", name_, error.what()));
        }
    }

    // A rule is needed if the check fails without it and without those already found spare.
    void find_needed_rules(const Check& check, const ImageSource& expected, const image::Image& actual) {
        std::vector<std::size_t> kept = check.rules;
        for (const std::size_t rule : check.rules) {
            std::vector<std::size_t> others = kept;
            std::erase(others, rule);
            if (check.passed() &&
                (context_.rules.expect_failure(others) || compare_under(others, expected, actual).passed)) {
                kept = others;
            } else {
                verdict_.needed_rules.push_back(rule);
            }
        }
    }

    // Completes the last check. Returns the pixels that differ.
    PixelSet judge(std::size_t side, const ImageSource& expected, const image::Image& actual) {
        Check& check = verdict_.checks.back();
        PixelSet differing;
        const Comparison comparison = compare_under(check.rules, expected, actual, {.differing = &differing});
        set_comparison(check, comparison);
        if (!comparison.passed && context_.rules.expect_failure(check.rules)) {
            if (comparison.size_mismatch) {
                check.notes.emplace_back("expectFailure does not excuse this, because no pixel was compared");
            } else {
                check.status = Status::expected_failure;
            }
        }
        find_needed_rules(check, expected, actual);
        if (comparison.passed) return differing;

        base::Bytes diff;
        compare_under(check.rules, expected, actual, {.diff_png = &diff});
        const std::string_view kind = kind_names.at(static_cast<std::size_t>(check.kind));
        if (!diff.empty())
            check.diff_image = save(base::format("diff/{}-{}", kind, device(side).backend), diff);
        failures_.push_back({verdict_.checks.size() - 1, side, differing});
        return differing;
    }

    void check_differential(std::size_t side) {
        add_check(CheckKind::differential, device(0).backend + "/" + device(side).backend, side)
            .expected_image = drawings_[0].file;
        judge(side, *drawings_[0].image, *drawings_[side].image);
    }

    void check_baseline() {
        const Baseline& baseline = *context_.baseline;
        const std::string file = baseline.image_name(name_, checkpoint_.stem);
        const base::Path path = baseline.locate(file.empty() ? checkpoint_.stem + ".png" : file,
                                                entry_ != nullptr ? entry_->file_hash : "");
        std::error_code ignored;
        std::optional<base::MappedFile> stored;
        if (!file.empty() && exists(path, ignored)) expected_hash_ = file_hash(stored.emplace(path).bytes());

        ImageSource expected(path);
        std::string copy;
        for (const Drawing& drawing : drawings_) {
            if (!stored || base::text_of(stored->bytes()) != base::text_of(*drawing.png)) continue;
            expected = ImageSource(*drawing.image);
            copy = drawing.file;
        }
        for (std::size_t side = 0; side < drawings_.size(); ++side) {
            Check& check = add_check(CheckKind::baseline, device(side).backend, side);
            if (!stored) {
                set_comparison(check, {});
                check.status = Status::missing;
                check.message = base::format("there is no expected image {}", path);
                check.rules.clear();
                continue;
            }
            judge(side, expected, *drawings_[side].image);
            if (check.status != Status::passed && copy.empty()) copy = save("expected", stored->bytes());
            check.expected_image = copy;
            if (entry_ != nullptr && describe(entry_->options) != describe(context_.settings.draw.options)) {
                check.notes.push_back(base::format("the expected image was approved with other options: {}",
                                                   describe(entry_->options)));
            }
            if (entry_ != nullptr && check.status != Status::passed) {
                check.notes.push_back(base::format("the expected image came from {} on {}",
                                                   entry_->device.backend, entry_->device.driver));
            }
        }
    }

    void check_repeat(std::size_t side) {
        Drawing& drawing = drawings_[side];
        if (!drawing.again) {
            drawing.again = device(side)
                                .post([checkpoint = &checkpoint_, fault = fault_of(side)](Stage& stage) {
                                    return render_frame(stage, *checkpoint, fault);
                                })
                                .get();
        }
        Check& check = add_check(CheckKind::repeat, device(side).backend, side);
        check.expected_image = drawing.file;
        drawing.noise = judge(side, *drawing.image, *drawing.again);
        if (check.differing_pixels > 0 || check.status != Status::passed)
            check.actual_image = save("repeat/" + device(side).backend, image::encode_png(*drawing.again));
    }

    void check_coverage(std::size_t side) {
        Check& check = add_check(CheckKind::coverage, device(side).backend, side);
        const image::Image& image = *drawings_[side].image;
        const bool blank = is_blank(image);
        set_comparison(check, {.passed = !blank || checkpoint_.info.blank,
                               .width = image.width,
                               .height = image.height,
                               .actual_width = image.width,
                               .actual_height = image.height});
        check.message =
            !blank ? "the frame has content"
            : checkpoint_.info.blank
                ? "the frame is blank, as the scene says it should be"
                : "the frame is blank; if that is meant, mark the checkpoint as blank in the scene";
        if (check.passed() || !context_.rules.expect_failure(check.rules)) return;
        check.status = Status::expected_failure;
        verdict_.needed_rules.insert(verdict_.needed_rules.end(), check.rules.begin(), check.rules.end());
    }

    const ObjectMap& objects_of(std::size_t side) {
        if (drawings_[side].hash == drawings_[0].hash) side = 0;
        Drawing& drawing = drawings_[side];
        if (!std::exchange(drawing.sees_behind, true)) {
            drawing.objects = device(side)
                                  .post([checkpoint = &checkpoint_](Stage& stage) {
                                      return render_object_map(stage, *checkpoint, true);
                                  })
                                  .get();
        }
        return *drawing.objects;
    }

    // Culprits only explain a verdict, so a map that cannot be used becomes a note.
    ObjectMap approved_objects(Check& check) const {
        std::string reason = "the expected image has none";
        if (entry_ != nullptr && !entry_->object_map.empty()) {
            try {
                const base::Path path =
                    context_.baseline->locate(entry_->object_map, entry_->object_map_hash);
                const base::MappedFile file(path);
                if (entry_->file_hash != expected_hash_)
                    base::fail_input("the expected image has changed since it was approved");
                if (file_hash(file.bytes()) != entry_->object_map_hash)
                    base::fail_input("{} has changed since it was approved", path);
                return decode_object_map(file.bytes(), verdict_.record.size, path);
            } catch (const base::Error& error) {
                reason = error.what();
            }
        }
        check.notes.push_back("an object that has vanished cannot be named without an object map: " + reason);
        return {};
    }

    void explain(const Failure& failure) {
        if (failure.differing.width() == 0) return;  // the sizes differ
        Check& check = verdict_.checks[failure.check];
        const ObjectMap& now = objects_of(failure.side);
        if (check.kind == CheckKind::differential) {
            check.culprits = find_culprits(failure.differing, objects_of(0), now);
        } else {
            const bool has_past = check.kind == CheckKind::baseline && !now.layers.empty();
            check.culprits =
                find_culprits(failure.differing, has_past ? approved_objects(check) : ObjectMap(), now);
        }
        if (check.kind == CheckKind::repeat) return;
        std::uint64_t noise = overlap(failure.differing, drawings_[failure.side].noise);
        if (check.kind == CheckKind::differential)
            noise = std::max(noise, overlap(failure.differing, drawings_[0].noise));
        check.noise_pixels = noise;
        check.notes.push_back(noise == 0
                                  ? "a change, not noise: a second render gave the same pixels there"
                                  : base::format("noise: {} of the {} pixels also differ between two renders",
                                                 noise, check.differing_pixels));
    }

    void save_object_map() {
        const ObjectMap& map = *drawings_[0].objects;
        if (map.layers.empty()) return;
        verdict_.record.object_map = object_map_name(checkpoint_.stem);
        context_.folder.write(verdict_.record.object_map, encode(map));
    }

    // Each fault is held to the limits of the first backend's baseline check.
    void self_test() {
        const std::vector<std::size_t> rules = context_.rules.matching(
            {.checkpoint = name_, .kind = CheckKind::baseline, .backend = device(0).backend});
        const std::shared_ptr<const image::Image> clean = drawings_[0].image;
        for (std::size_t i = 0; i < fault_names.size(); ++i) {
            const auto kind = static_cast<FaultKind>(i);
            DeviceThread& thread = kind == FaultKind::mip_bias ? *context_.biased_device : device(0);
            const image::Image faulty = thread
                                            .post([checkpoint = &checkpoint_, kind, clean](Stage& stage) {
                                                return render_self_test(stage, *checkpoint, kind, *clean);
                                            })
                                            .get();
            FaultRecord& record = verdict_.self_test.emplace_back();
            if (!context_.rules.expect_failure(rules) && !compare_under(rules, *clean, faulty).passed) {
                record.caught = {name_};
            } else if (compare(*clean, faulty, {}, {}, 1).differing_pixels > 0) {
                record.missed = {name_};
            }
        }
    }

    const GateContext& context_;
    const Checkpoint& checkpoint_;
    const std::string& name_;
    const BaselineEntry* entry_;
    std::string expected_hash_;
    std::vector<Drawing> drawings_;
    std::vector<Failure> failures_;
    CheckpointVerdict verdict_;
};

}  // namespace

CheckpointVerdict check_checkpoint(const GateContext& context, const Checkpoint& checkpoint) {
    return Examination(context, checkpoint).run();
}

}  // namespace acrender::gates
