#pragma once

// The manual pages and the shells' completions. They are made from the grammar, and so cannot go stale.

#include <filesystem>
#include <string>
#include <vector>

namespace lanescope::cli {

struct OptionHelp {
    /// With their dashes. Empty for a positional argument.
    std::vector<std::string> flags;
    /// Empty if it takes no value.
    std::string placeholder;
    std::string text;
};

struct CommandHelp {
    std::string name;
    std::string text;
    /// What follows the name in a call.
    std::string synopsis;
    std::vector<std::string> examples;
    std::vector<OptionHelp> options;
    /// A program and its own arguments may follow "--".
    bool runsProgram = false;
};

struct ProgramHelp {
    std::string version;
    CommandHelp main;
    std::vector<CommandHelp> commands;
};

/// Into an installation's `share`. Throws Error.
void writeHelpFiles(const ProgramHelp& help, const std::filesystem::path& share);

}  // namespace lanescope::cli
