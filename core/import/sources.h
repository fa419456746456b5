#pragma once

// Which of the files and folders that a user names belong together, and what they hold.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/base/progress.h"

namespace lanescope::import {

/// Those that keep the most of a run come first.
enum class Format : std::uint8_t {
    Lsc,
    Sqlite,
    Json,
    Atp,
    RocprofCsv,
    Perfetto,
    OwnCsv,
    ReplayLogBinary,
    ReplayLogText,
    DebugLog
};

/// The files of one run.
struct Source {
    Format format = Format::Lsc;
    std::vector<std::filesystem::path> files;
    /// For people.
    std::string name;
    /// It was not named itself, so it may turn out to be no trace.
    bool isFromFolder = false;
};

struct Sources {
    std::vector<Source> list;
    std::vector<std::string> warnings;
};

/// Throws Error, with what to do, for a named file that is no trace. Throws Cancelled.
Sources findSources(std::span<const std::filesystem::path> paths, const Progress& progress);

}  // namespace lanescope::import
