#pragma once

// The console's commands, and finding one by any of the spellings that GDB allows.

#include <span>
#include <string_view>
#include <vector>

#include "core/console/commands.h"

namespace lanescope::console {

struct Command {
    /// A subcommand's name starts with its parent's: "info lanes".
    std::string_view name;
    /// Other spellings of the name's last word, with blanks between. They win over abbreviations.
    std::string_view aliases;
    /// Null for a parent that does nothing itself, and for a ROCgdb command that is not available. The table
    /// has those too, so that they are refused by name and abbreviations keep their meaning.
    Handler* run = nullptr;
    std::string_view arguments;
    /// Its first line is the summary. Empty for a command that is not available.
    std::string_view help;
    Completer* complete = nullptr;
    /// A command that is a motion has this in place of `run`.
    std::optional<Motion> motion;

    bool doesSomething() const { return run != nullptr || motion; }
    bool isAvailable() const { return !help.empty(); }
    std::string_view lastWord() const { return name.substr(name.rfind(' ') + 1); }
};

std::span<const Command> allCommands();

/// The commands directly under `parent`; with no parent, the top ones.
std::vector<const Command*> subcommands(std::string_view parent);

/// Takes a command's words off `line`, which leaves its arguments.
/// Throws Error for a command that is unknown, ambiguous or not available.
const Command& takeCommand(std::string_view& line);

/// Throws Error and Cancelled.
void runCommandLine(std::string_view line, Context& context);

}  // namespace lanescope::console
