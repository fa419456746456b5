#pragma once

#include <filesystem>
#include <string>

#include "core/base/bytes.h"

namespace lanescope {

/// The system's words for an errno value, made to stand inside a sentence: "permission denied".
std::string describeErrno(int error);

/// Throws Error, naming the file and the cause.
Bytes readFile(const std::filesystem::path& path);

}  // namespace lanescope
