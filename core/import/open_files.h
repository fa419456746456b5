#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "core/lsc/open.h"

namespace lanescope {

/// Opens files and folders of any format, found by content, as one trace. None is changed. Throws Error or
/// Cancelled.
std::shared_ptr<const Trace> openFiles(std::span<const std::filesystem::path> paths,
                                       const OpenOptions& options = {});

}  // namespace lanescope
