#pragma once

// One launch as a folder of plain files (docs/extract.md), which can be moved, edited and sent.

#include <filesystem>

#include "core/base/progress.h"
#include "core/trace/trace.h"

namespace lanescope {

inline constexpr const char* kLaunchConfigName = "kernel_config.json";

struct ExtractedFiles {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
};

/// The folder appears whole or not at all, and must not hold anything yet. Throws Error and Cancelled.
ExtractedFiles extractLaunch(const Trace& trace, std::uint64_t number, const std::filesystem::path& folder,
                             const Progress& progress = {});

/// Whether it is such a folder, or the configuration in one.
bool isLaunchFolder(const std::filesystem::path& path);

/// As a capture of that one launch. Throws Error and Cancelled.
std::shared_ptr<const Trace> openLaunchFolder(const std::filesystem::path& path,
                                              const Progress& progress = {});

namespace extracting {

inline constexpr const char* kFormat = "lanescope launch";
inline constexpr unsigned kVersion = 1;
/// A source file lies under the first if its path was absolute.
inline constexpr std::string_view kRootedSources = "source/root";
inline constexpr std::string_view kOtherSources = "source/relative/";
/// By ParameterKind.
inline constexpr std::array kParameterKinds{"unknown", "value", "global",  "constant", "local",
                                            "image",   "pipe",  "sampler", "queue"};

}  // namespace extracting
}  // namespace lanescope
