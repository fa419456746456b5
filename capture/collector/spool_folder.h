#pragma once

// The collector's side of the spool's folder (see capture/spool/layout.h).
//
// A partial capture names its spool, but a capture is anyone's file. So the folder holds a claim, which names
// the one partial file that it belongs to, and nothing is read from or removed in a folder whose claim
// differs.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "capture/spool/layout.h"

namespace lanescope::collector {

class SpoolFolder {
public:
    /// Makes a private folder in `parent` for the capture `partial`. Throws Error.
    static SpoolFolder create(const std::filesystem::path& parent, const spool::Settings& settings,
                              const std::filesystem::path& partial);
    /// Nothing unless this user's collector made `path` for the very file `partial`.
    static std::optional<SpoolFolder> claim(const std::string& path, const std::filesystem::path& partial);

    const std::string& path() const { return m_path; }
    /// The names of the processes' files, oldest first.
    std::vector<std::string> processFiles() const;
    std::string processPath(const std::string& name) const;
    /// The records of processes that could not make their files.
    std::uint64_t dropsWithoutFile() const;
    /// Whether some process still writes its file.
    bool isInUse() const;
    void remove() const noexcept;

private:
    explicit SpoolFolder(std::string path) : m_path(std::move(path)) {}

    std::string m_path;
};

}  // namespace lanescope::collector
