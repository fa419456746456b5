#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

namespace lanescope::test {

struct ProcessOptions {
    /// "NAME=value" sets a variable, and "NAME" removes it.
    std::vector<std::string> environment;
    std::filesystem::path folder;
    std::string input;
};

struct ProcessResult {
    /// As a shell gives it: 128 + the signal for a process that was killed.
    int status = 0;
    std::string out;
    std::string err;
};

/// Shows the status and both streams, for a failed assertion's message.
std::ostream& operator<<(std::ostream& stream, const ProcessResult& result);

/// Runs a command to its end.
ProcessResult runProcess(const std::vector<std::string>& command, const ProcessOptions& options = {});

/// Runs the built `lanescope`, with the emulated GPU in its strict mode.
ProcessResult runLanescope(std::vector<std::string> arguments, ProcessOptions options = {});

}  // namespace lanescope::test
