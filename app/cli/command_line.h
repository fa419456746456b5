#pragma once

#include <string>
#include <vector>

namespace lanescope::cli {

/// Runs what the arguments (without the program's name) ask for, reports any error, and returns the exit
/// status.
int runCommandLine(std::vector<std::string> arguments);

}  // namespace lanescope::cli
