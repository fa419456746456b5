#pragma once

#include <filesystem>
#include <optional>

#include "core/trace/capture_info.h"

namespace lanescope {

/// What a file said of itself at its first flush, which is quick to read however far it has grown since.
/// Nothing if it cannot be read.
std::optional<CaptureInfo> readFirstInfo(const std::filesystem::path& path);

}  // namespace lanescope
