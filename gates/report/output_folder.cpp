#include "gates/report/output_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/json.hpp"
#include "gates/report/reports.hpp"

namespace acrender::gates {

namespace {

namespace fs = std::filesystem;

// Lists each file before it gets its name, as "HASH NAME", so that a killed run can be cleared too.
constexpr const char* journal_file = ".acrender-journal";

using Listing = std::vector<std::pair<std::string, std::string>>;  // names and hashes

bool is_file(const base::Path& path) {
    std::error_code missing;
    return fs::is_regular_file(path, missing);
}

void remove_file(const base::Path& path) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT) {
        base::fail_run("{}: is left from an earlier run and cannot be removed: {}.", path,
                       std::strerror(errno));
    }
}

// Returns false for JSON that is not the index of a run.
bool list_index(const base::Json& json, Listing& listing) {
    if (!json.contains("schemaVersion") || !json.contains("command") || !json.contains("files")) return false;
    for (const base::Json& entry : json["files"]) {
        if (entry.contains("file") && entry.contains("hash") && entry["file"].is_string() &&
            entry["hash"].is_string()) {
            listing.emplace_back(entry["file"].get<std::string>(), entry["hash"].get<std::string>());
        }
    }
    return true;
}

void list_journal(const base::Path& path, Listing& listing) {
    if (!is_file(path)) return;
    const base::MappedFile file(path);
    std::string_view text = base::text_of(file.bytes());
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
         text.remove_prefix(end + 1)) {
        if (end > 17) listing.emplace_back(text.substr(17, end - 17), text.substr(0, 16));
    }
}

// Returns false if it cannot be written, as on a full disk. The run's first write then reports the cause.
bool save_journal(const base::Path& path, const Listing& listing) {
    std::string journal;
    for (const auto& [name, hash] : listing) journal += base::format("{} {}\n", hash, name);
    try {
        base::write_file(path, journal);
        return true;
    } catch (const base::Error&) {
        return false;
    }
}

}  // namespace

FolderLock::~FolderLock() {
    if (descriptor_ >= 0) close(descriptor_);
}

void FolderLock::acquire(const base::Path& folder) {
    if (descriptor_ >= 0) return;
    descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ < 0) base::fail_run("{}: cannot be used as a folder: {}.", folder, std::strerror(errno));
    const bool busy = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    struct stat locked {};
    struct stat named {};
    if (busy || fstat(descriptor_, &locked) != 0 || stat(folder.c_str(), &named) != 0 ||
        locked.st_ino != named.st_ino) {
        close(std::exchange(descriptor_, -1));
        base::fail_input(
            "{}: another acrender is writing there. Wait for it, or give each run its own folder.", folder);
    }
}

std::string file_hash(base::ByteView bytes) { return base::hex(base::hash(bytes)); }

std::string hash_of_files(const std::vector<base::Path>& files) {
    std::uint64_t sum = 0;
    for (const base::Path& file : std::set(files.begin(), files.end()))
        sum += base::hash(base::MappedFile(file).bytes());
    return base::hex(sum);
}

bool is_hash(const std::string& text) {
    return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool has_hash(const base::Path& file, const std::string& hash) {
    return is_file(file) && file_hash(base::MappedFile(file).bytes()) == hash;
}

bool stays_in(const base::Path& folder, const std::string& name) {
    const base::Path path(name);
    return path.is_relative() && path.has_filename() && name.find('\0') == std::string::npos &&
           std::none_of(path.begin(), path.end(),
                        [](const base::Path& part) { return part == ".." || part == "."; }) &&
           lies_in(folder / path, folder);
}

OutputFolder::OutputFolder(base::Path path, const std::vector<base::Path>& inputs, Frames frames)
    : path_(std::move(path)) {
    std::error_code missing;
    for (const base::Path& input : inputs) {
        if (fs::is_directory(input, missing) && lies_in(path_, input)) {
            base::fail_input("{}: is inside the input {}. Choose an output folder elsewhere.", path_, input);
        }
    }
    refuse_writing_in_baseline(path_);
    add_inputs(inputs);
    if (!fs::is_directory(path_, missing)) return;
    lock_.acquire(path_);
    drop_earlier_verdict(frames);
}

OutputFolder::~OutputFolder() {
    if (journal_ >= 0) close(journal_);
}

void OutputFolder::drop_earlier_verdict(Frames frames) {
    Listing listing;
    std::vector<std::string> verdict;
    for (const char* index : {manifest_file, report_file}) {
        if (!has_content(path_ / index)) continue;
        const base::Json json = base::Json::parse(base::read_file(path_ / index), nullptr, false);
        (list_index(json, listing) ? verdict : foreign_).emplace_back(index);
    }
    const bool indexed = !verdict.empty();
    list_journal(path_ / journal_file, listing);
    std::erase_if(listing, [&](const auto& entry) { return !stays_in(path_, entry.first); });
    for (const auto& [name, hash] : listing) {
        earlier_folders_.insert(path_);
        const base::Path folder = base::Path(name).parent_path();
        for (base::Path up = folder; !up.empty(); up = up.parent_path()) earlier_folders_.insert(path_ / up);
        if (!has_hash(path_ / name, hash)) continue;
        if (is_presentation(name)) {
            verdict.push_back(name);
        } else if (frames == Frames::none && folder != "diff") {
            base::fail_input(
                "{}: holds the frames of another run, which would be lost. Choose another folder.", path_);
        } else {
            earlier_.insert(name);
        }
    }
    for (const std::string& name : verdict) refuse_if_input(name);

    // The journal takes over from the index as the list of files. Without one, they have to go now.
    const bool listed = !indexed || save_journal(path_ / journal_file, listing);
    for (const std::string& name : verdict) remove_file(path_ / name);
    for (const std::string& name : earlier_) refuse_if_input(name);
    if (!listed) clear_earlier_run();
}

void OutputFolder::clear_earlier_run() {
    std::size_t images = 0;
    for (const std::string& name : earlier_) refuse_if_input(name);
    for (const std::string& name : std::exchange(earlier_, {})) {
        remove_file(path_ / name);
        images += name.ends_with(".png") ? 1 : 0;
    }
    for (const base::Path& folder : std::exchange(earlier_folders_, {})) {
        std::error_code missing;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
            const std::string name = entry.path().filename();
            if (name.starts_with(".acrender-") && name.ends_with(".part")) remove_file(entry.path());
        }
        if (folder != path_) rmdir(folder.c_str());  // only if it is empty
    }
    if (is_file(path_ / journal_file)) remove_file(path_ / journal_file);
    if (images > 0) {
        base::print_line(base::format("Removed {} image{} of an earlier run from {}", images,
                                      images == 1 ? "" : "s", path_));
    }
}

void OutputFolder::add_inputs(const std::vector<base::Path>& inputs) {
    for (const base::Path& input : inputs) {
        std::error_code missing;
        if (base::Path real = fs::canonical(input, missing); !missing) inputs_.insert(std::move(real));
    }
}

void OutputFolder::refuse_if_input(const std::string& name) const {
    std::error_code missing;
    for (base::Path up = fs::canonical(path_ / name, missing); up.has_relative_path();
         up = up.parent_path()) {
        if (inputs_.contains(up)) base::refuse_overwriting(path_ / name, path_ / name);
    }
}

void OutputFolder::check(const std::string& name) const {
    const std::lock_guard guard(mutex_);  // open() may be removing the file and its folders
    if (name.find('/') != std::string::npos) {
        const base::Path above = (path_ / name).parent_path();
        if (!lies_in(above, path_))
            base::fail_input("{}: is a link that leads out of the output folder. Remove it.", above);
        refuse_writing_in_baseline(above);
    }
    if (!has_content(path_ / name)) return;
    refuse_if_input(name);
    const bool own = name == manifest_file || name == report_file
                         ? std::find(foreign_.begin(), foreign_.end(), name) == foreign_.end()
                         : earlier_.contains(name) || files_.contains(name);
    if (!own) {
        base::fail_input(
            "{}: was not written by acrender, or has been edited since, and would be replaced. Remove it, or "
            "choose another output folder.",
            path_ / name);
    }
}

void OutputFolder::open() {
    const std::lock_guard guard(mutex_);
    if (journal_ >= 0) return;
    std::error_code error;
    fs::create_directories(path_, error);
    if (error)
        base::fail_run("{}: cannot be created: {}. Choose another output folder.", path_, error.message());
    lock_.acquire(path_);
    clear_earlier_run();
    journal_ =
        ::open((path_ / journal_file).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (journal_ < 0)
        base::fail_run("{}: cannot be written: {}. Choose another output folder.", path_,
                       std::strerror(errno));
}

void OutputFolder::write(const std::string& name, base::ByteView bytes) {
    stream(name, [&](const base::TextSink& sink) { sink(base::text_of(bytes)); });
}

void OutputFolder::stream(const std::string& name, const std::function<void(const base::TextSink&)>& make) {
    check(name);
    open();
    const auto list = [&](const std::string& hash) {
        const std::string line = base::format("{} {}\n", hash, name);
        if (::write(journal_, line.data(), line.size()) != static_cast<ssize_t>(line.size()))
            base::fail_run("{}: cannot be written: {}.", path_ / name, std::strerror(errno));
    };
    list(base::hex(0));  // so that after a kill, the next run looks beside it for the temporary file
    base::AtomicFile file(path_ / name);
    base::Hasher hasher;
    make([&](std::string_view piece) {
        hasher.add(base::bytes_of(piece));
        file.write(base::bytes_of(piece));
    });
    const std::string hash = base::hex(hasher.value());
    list(hash);
    file.commit();
    const std::lock_guard guard(mutex_);
    files_[name] = hash;
}

std::map<std::string, std::string> OutputFolder::files() const {
    const std::lock_guard guard(mutex_);
    return files_;
}

void OutputFolder::drop_journal() { unlink((path_ / journal_file).c_str()); }

}  // namespace acrender::gates
