#pragma once

// Running another program, such as a compiler or a debugger.

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace lanescope {

/// The first of these that can be run. One with no slash is looked for in $PATH.
std::optional<std::filesystem::path> findTool(const std::vector<std::string>& names);

struct ToolResult {
    bool succeeded = false;
    /// The start of what it wrote to either stream.
    std::string output;
};

/// The words are passed on as they are. Throws Error or Cancelled.
ToolResult runTool(const std::vector<std::string>& words, const std::filesystem::path& folder,
                   const std::stop_token& stop = {});

/// Starts a program that is talked to over `channel`, out of the terminal's reach, and returns its process
/// id, which is also its group's. Throws Error.
int startPartner(const std::vector<std::string>& words, int channel);

}  // namespace lanescope
