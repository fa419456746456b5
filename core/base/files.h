#pragma once

#include <filesystem>
#include <string>

#include "core/base/bytes.h"

namespace lanescope {

/// The system's words for an errno value, made to stand inside a sentence: "permission denied".
std::string describeErrno(int error);

/// Throws Error, naming the file and the cause.
Bytes readFile(const std::filesystem::path& path);

/// Makes its folders too. Throws Error likewise.
void writeFile(const std::filesystem::path& path, ByteView content);

/// A path from a file, made relative and kept from leading out of the folder that it is joined to.
std::filesystem::path confined(const std::filesystem::path& path);

}  // namespace lanescope
