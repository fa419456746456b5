#pragma once

// Records a program on another machine or in a container, over one connection. See docs/remote.md.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace lanescope::remote {

struct Destination {
    /// As ssh takes it. Empty for this machine.
    std::string host;
    /// Text for the host's shell, which stands before the command.
    std::string prefix;
    /// The program's working folder. Empty for where a login starts.
    std::string folder;
    /// Each is "NAME=value".
    std::vector<std::string> variables;
};

struct Request {
    Destination destination;
    /// Of `lanescope record`, without the output.
    std::vector<std::string> flags;
    std::vector<std::string> command;
    std::filesystem::path output;
};

/// Passes the program's output on, and returns its status. Throws Error.
int record(const Request& request, const std::function<void(const std::string&)>& say);

}  // namespace lanescope::remote
