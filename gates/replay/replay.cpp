#include "gates/replay/replay.hpp"

#include <deque>
#include <future>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/progress.hpp"
#include "core/image/png.hpp"
#include "gates/replay/attachments.hpp"
#include "gates/replay/recorder.hpp"
#include "gates/replay/stage.hpp"

namespace acrender::gates {

namespace {

// Keeps one frame on the device while worker threads encode earlier ones straight from their readbacks.
class Pipeline {
public:
    Pipeline(Stage& stage, OutputFolder& folder, Recorder& recorder, std::size_t total)
        : stage_(stage),
          backend_(stage.record().backend),
          folder_(folder),
          recorder_(recorder),
          progress_("replay", total) {}

    void run(const std::vector<Checkpoint>& checkpoints, bool dump_passes) {
        for (const Checkpoint& checkpoint : checkpoints) {
            Stage::Pending next;
            try {
                if (dump_passes) dump(checkpoint);
                next = stage_.submit(checkpoint);
            } catch (const base::Error&) {
                keep_drawn_frame();
                throw;
            }
            encode_drawn_frame();
            drawn_ = {.checkpoint = &checkpoint, .pending = std::move(next)};
        }
        encode_drawn_frame();
        while (!encoding_.empty()) retire();
    }

private:
    static constexpr std::size_t memory_limit = std::size_t{256} << 20;

    // `done` is destroyed first, and that waits for the thread that reads `pending`.
    struct Job {
        const Checkpoint* checkpoint = nullptr;
        Stage::Pending pending = {};
        std::size_t bytes = 0;
        std::future<void> done = {};
    };

    void retire() {
        encoding_.front().done.get();
        held_bytes_ -= encoding_.front().bytes;
        encoding_.pop_front();
    }

    void encode_drawn_frame() {
        Job job = std::exchange(drawn_, {});
        if (job.checkpoint == nullptr) return;
        const image::ImageView image = stage_.wait(job.pending);
        job.bytes = image.pixels.size();
        while (!encoding_.empty() &&
               (encoding_.size() > cores_ || held_bytes_ + job.bytes > memory_limit ||
                encoding_.front().done.wait_for(std::chrono::seconds(0)) == std::future_status::ready)) {
            retire();
        }
        held_bytes_ += job.bytes;
        job.done = std::async(std::launch::async,
                              [this, image, checkpoint = job.checkpoint] { save(*checkpoint, image); });
        encoding_.push_back(std::move(job));
    }

    // The frame before a failed one is sound, unless the device itself is lost.
    void keep_drawn_frame() {
        try {
            encode_drawn_frame();
        } catch (const base::Error& error) {
            base::warn(error.what());
        }
    }

    void save(const Checkpoint& checkpoint, image::ImageView image) {
        const FrameRecord frame = {
            .backend = backend_, .file = checkpoint.stem + ".png", .pixel_hash = pixel_hash(image)};
        folder_.write(frame.file, image::encode_png(image));
        recorder_.update([&](Run& run) {
            run.checkpoints.push_back({.name = checkpoint.info.name,
                                       .index = checkpoint.index,
                                       .size = {image.width, image.height},
                                       .frames = {frame}});
        });
        progress_.advance();
    }

    // An observed frame is drawn differently, so the checkpoint's own image comes from a second one.
    void dump(const Checkpoint& checkpoint) {
        encode_drawn_frame();
        AttachmentCapture capture(stage_.device());
        stage_.take(stage_.submit(checkpoint, render::Output::color, &capture));
        const std::vector<Attachment> attachments = capture.take();
        for (const Attachment& attachment : attachments) {
            if (attachment.format != rhi::Format::none) continue;
            recorder_.update([&](Run& run) {
                run.notes.push_back(base::format(
                    "{}: {} of pass {} '{}' is not saved: it is multisampled and has no resolve target.",
                    checkpoint.info.name, attachment.name, attachment.pass_index, attachment.pass));
            });
        }
        base::parallel_for(attachments.size(), [&](std::size_t i) {
            const Attachment& attachment = attachments[i];
            if (attachment.format == rhi::Format::none) return;
            const std::string name =
                base::format("{:02}-{}-{}", attachment.pass_index, attachment.pass, attachment.name);
            folder_.write(base::format("passes/{}/{}.png", checkpoint.stem, file_stems({name})[0]),
                          image::encode_png(viewable(attachment)));
        });
    }

    Stage& stage_;
    std::string backend_;
    OutputFolder& folder_;
    Recorder& recorder_;
    base::ProgressBar progress_;
    unsigned cores_ = base::core_count();
    std::size_t held_bytes_ = 0;
    Job drawn_;
    std::deque<Job> encoding_;
};

}  // namespace

SubjectSource source_of(const render::Subject& subject) {
    return {.name = subject.name(), .load = [&subject] {
                return LoadedSubject{.subject = {std::shared_ptr<void>(), &subject}};
            }};
}

Plan::Plan(const SubjectSource& source, const DrawSettings& settings)
    : loaded(source.load()), checkpoints(select_checkpoints(*loaded.subject, settings.selection)) {
    check_options(*loaded.subject, settings.options.render);
    std::string text = loaded.fingerprint + hash_of_files(loaded.inputs) + describe(settings.options);
    for (const render::CheckpointInfo& info : loaded.subject->checkpoints()) {
        if (matches_any(settings.selection.globs, info.name)) text += '\0' + info.name;
    }
    key = file_hash(base::bytes_of(text));
}

Run replay(const SubjectSource& source, const rhi::DeviceFactory& factory, const ReplaySettings& settings) {
    const DrawSettings& draw = settings.draw;
    OutputFolder folder(settings.out, source.inputs);
    Recorder recorder(
        folder,
        {.command = "replay", .scene = source.name, .options = draw.options, .shard = draw.selection.shard});
    return recorder.record(draw.timeout_seconds, [&] {
        const std::shared_future<Plan> loading =
            std::async(std::launch::async, [&] { return Plan(source, draw); });
        std::optional<Stage> stage;
        try {
            stage.emplace(factory, settings.backend, draw.options.device);
        } catch (const base::Error&) {
            loading.get();  // bad input is the first thing to report
            throw;
        }
        const Plan& plan = loading.get();
        folder.add_inputs(plan.loaded.inputs);
        for (const Checkpoint& checkpoint : plan.checkpoints) folder.check(checkpoint.stem + ".png");

        stage->load(*plan.loaded.subject, draw.options.render);
        folder.open();
        recorder.update([&](Run& run) {
            run.devices = {stage->record()};
            run.plan = file_hash(base::bytes_of(plan.key + settings.backend));
        });
        Pipeline(*stage, folder, recorder, plan.checkpoints.size())
            .run(plan.checkpoints, settings.dump_passes);
        stage->finish();
    });
}

}  // namespace acrender::gates
