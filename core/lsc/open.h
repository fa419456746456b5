#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>

#include "core/trace/random_access_file.h"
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

/// Throws Error, with what to do, unless it is an ordinary file that can be read.
RandomAccessFile openForReading(const std::filesystem::path& path);

/// Opens a .lsc file; core/import/open_files.h opens any. A partial, cut or damaged file opens with what is
/// whole, and a warning. Throws Error or Cancelled.
std::shared_ptr<const Trace> openTrace(const std::filesystem::path& path, const OpenOptions& options = {});

}  // namespace lanescope
