#pragma once

// A recording that was killed leaves its spool for recovery. A new recording to the same output sets that
// one's partial file aside and later removes it, after which nothing could ever claim the spool.

#include <vector>

#include "capture/collector/spool_folder.h"

namespace lanescope::collector {

class EarlierSpools {
public:
    /// Finds them, which must happen before the new recording makes its file.
    explicit EarlierSpools(const std::filesystem::path& output);

    /// Removes those whose partial file is gone, unless their program still runs.
    void removeOrphans() const;

private:
    std::filesystem::path m_setAside;
    std::vector<SpoolFolder> m_folders;
};

}  // namespace lanescope::collector
