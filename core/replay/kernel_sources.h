#pragma once

#include "core/replay/saved_launch.h"

namespace lanescope {

/// What a user would edit to change a kernel: the program's own files, as far as the capture holds them.
struct KernelSources {
    /// Paths and texts. The first is the one to compile.
    std::vector<std::pair<std::string, std::string>> files;
    /// Where the kernel seems to be defined. Lines count from 0.
    std::size_t kernelFile = 0;
    std::size_t kernelLine = 0;
};

/// Throws Error if the capture is damaged.
KernelSources sourcesOf(const SavedLaunch& saved);

}  // namespace lanescope
