#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>

#include "core/trace/trace.h"

namespace lanescope {

struct OpenOptions {
    /// When to check every checksum while opening. What is not checked then is checked when it is read.
    enum class Verify { SmallFiles, Always, Never };

    Verify verify = Verify::SmallFiles;
    std::stop_token stop;
    /// Called on the opening thread with the share done, from 0 to 1, if there is long work to do.
    std::function<void(double)> progress;
};

/// Opens a file of any format that Lanescope reads, found by its content. A partial, cut or damaged file
/// opens with what is whole, and a warning. Throws Error or Cancelled.
std::shared_ptr<const Trace> openTrace(const std::filesystem::path& path, const OpenOptions& options = {});

}  // namespace lanescope
