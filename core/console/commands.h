#pragma once

// What each command does. command_table.cpp gives them their names and their help.
// Arguments come without surrounding blanks. A command that fails throws Error.

#include <string>
#include <string_view>
#include <vector>

namespace lanescope::console {

struct Context;

using Handler = void(std::string_view arguments, Context& context);

/// The words that a command's argument can be.
using Completer = std::vector<std::string>(const Context& context);

// run_commands.cpp
Handler continueCommand, stepCommand, stepiCommand, runCommand, startiCommand;

// breakpoint_commands.cpp
Handler breakCommand, tbreakCommand, deleteCommand, infoBreakpointsCommand;

// thread_commands.cpp
Handler threadCommand, laneCommand, infoThreadsCommand, infoLanesCommand;
Completer laneFilterNames;

// data_commands.cpp
Handler printCommand, infoRegistersCommand, setPrintRepeatsCommand;
Completer registerAndGroupNames;

// source_commands.cpp
Handler listCommand, disassembleCommand;

// help_commands.cpp
Handler helpCommand;

}  // namespace lanescope::console
