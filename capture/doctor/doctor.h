#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "capture/launcher/installation.h"

namespace lanescope {

struct Check {
    enum class Result {
        Ok,
        /// Something that this machine need not have.
        Absent,
        /// It works, with gaps.
        Limited,
        /// Something that should work, and does not.
        Broken,
    };

    std::string subject;
    Result result = Result::Ok;
    /// What was found and, unless all is well, what to do.
    std::string detail;
};

struct HipRuntimeReport {
    std::filesystem::path path;
    std::size_t exports = 0;
    /// Calls to these would be missing from a capture.
    std::vector<std::string> unwrapped;
};

struct Diagnosis {
    std::vector<Check> checks;
    std::vector<HipRuntimeReport> hipRuntimes;
};

/// What this machine can record and debug. Without `hipRuntimes`, it looks for the installed ones.
/// It forks, so call it before starting any thread. Throws Error if a named runtime is none.
Diagnosis diagnose(const Installation& installation, std::vector<std::filesystem::path> hipRuntimes);

}  // namespace lanescope
