// The folder of one run. It knows which files are acrender's, so it can clear an earlier run and nothing
// else.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/base/files.hpp"
#include "gates/report/result_files.hpp"

namespace acrender::gates {

// An exclusive lock on a folder, which ends with the process. Exit 2 if another process holds it.
class FolderLock {
public:
    FolderLock() = default;
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

    void acquire(const base::Path& folder);

private:
    int descriptor_ = -1;
};

std::string file_hash(base::ByteView bytes);
// Of their contents, whatever their names and order.
std::string hash_of_files(const std::vector<base::Path>& files);
// Whether `text` has the form of file_hash()'s results.
bool is_hash(const std::string& text);
bool has_hash(const base::Path& file, const std::string& hash);

// Whether a name read from a file leads to a place strictly inside `folder`.
bool stays_in(const base::Path& folder, const std::string& name);

class OutputFolder {
public:
    // What the run saves besides reports and diff images.
    enum class Frames : std::uint8_t { saved, none };

    // Removes an earlier run's verdict: its index and reports. Its images stay until open(). Exit 2 for a
    // baseline, if one of `inputs` would be lost, or if a run without frames would cost another its own.
    OutputFolder(base::Path path, const std::vector<base::Path>& inputs, Frames frames = Frames::saved);
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    ~OutputFolder();

    const base::Path& path() const { return path_; }

    // Before the first write.
    void add_inputs(const std::vector<base::Path>& inputs);
    // Exit 2 if writing `name` would replace an input, or a file that is not as acrender wrote it.
    void check(const std::string& name) const;

    // Atomic. Any thread may call it.
    void write(const std::string& name, base::ByteView bytes);
    void stream(const std::string& name, const std::function<void(const base::TextSink&)>& make);
    // Creates and locks the folder, and removes the rest of an earlier run, but for files changed since.
    // Call it once the inputs are known to be good.
    void open();

    // The hash of each file written so far.
    std::map<std::string, std::string> files() const;
    // Once the run's index lists all of files().
    void drop_journal();

private:
    void drop_earlier_verdict(Frames frames);
    void clear_earlier_run();
    void refuse_if_input(const std::string& name) const;

    base::Path path_;
    std::set<base::Path> inputs_;    // with links resolved
    std::set<std::string> earlier_;  // an earlier run's files that are as it wrote them
    std::set<base::Path, std::greater<>> earlier_folders_;  // each before those that hold it
    std::vector<std::string> foreign_;  // other programs' files that have the name of an index
    FolderLock lock_;
    mutable std::mutex mutex_;
    std::map<std::string, std::string> files_;
    int journal_ = -1;
};

}  // namespace acrender::gates
