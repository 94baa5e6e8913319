// The folder of one run. It knows which files are acrender's, so it can clear an earlier run and nothing
// else.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/base/files.hpp"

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

// Whether `path` is `folder` or lies in it, after following links.
bool lies_in(const base::Path& path, const base::Path& folder);

// Whether a name read from a file leads to a place strictly inside `folder`.
bool stays_in(const base::Path& folder, const std::string& name);

class OutputFolder {
public:
    // Removes what an earlier run wrote there, unless it has been changed since. The folder is created
    // on the first write. Exit 2 for a baseline, or if one of `inputs` would be lost.
    OutputFolder(base::Path path, std::vector<base::Path> inputs);
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    ~OutputFolder();

    const base::Path& path() const { return path_; }

    // Before the first write.
    void add_inputs(const std::vector<base::Path>& inputs);
    // Exit 2 if writing `name` would replace an input, or another program's manifest.
    void check(const std::string& name) const;

    // Atomic. Any thread may call it.
    void write(const std::string& name, base::ByteView bytes);
    // Creates and locks the folder.
    void open();

    // The hash of each file written so far.
    std::map<std::string, std::string> files() const;
    // Once the run's index lists all of files().
    void drop_journal();

private:
    void clear_earlier_run();

    base::Path path_;
    std::vector<base::Path> inputs_;
    std::vector<std::string> foreign_;  // other programs' files that have the name of an index
    FolderLock lock_;
    mutable std::mutex mutex_;
    std::map<std::string, std::string> files_;
    int journal_ = -1;
};

}  // namespace acrender::gates
