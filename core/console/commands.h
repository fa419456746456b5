#pragma once

// What each command does. command_table.cpp gives them their names and their help.
// Arguments come without surrounding blanks. A command that fails throws Error.

#include <string>
#include <string_view>
#include <vector>

#include "core/lanes/lane_model.h"

namespace lanescope::console {

struct Context;

using Handler = void(std::string_view arguments, Context& context);

/// The words that a command's argument can be.
using Completer = std::vector<std::string>(const Context& context);

// run_commands.cpp
Handler runCommand, startiCommand, interruptCommand, ignoreCommand;
/// Every command that is a motion. `name` is the command's.
void move(Motion motion, std::string_view name, std::string_view arguments, Context& context);

// breakpoint_commands.cpp
Handler breakCommand, tbreakCommand, watchCommand, rwatchCommand, awatchCommand, conditionCommand,
    enableCommand, disableCommand, deleteCommand, infoBreakpointsCommand, infoWatchpointsCommand;
/// Throws Error unless the first word is one's number.
std::uint32_t takeBreakpointNumber(std::string_view& arguments, const Context& context);

// thread_commands.cpp
Handler threadCommand, laneCommand, infoThreadsCommand, infoLanesCommand, infoAgentsCommand,
    infoQueuesCommand, infoDispatchesCommand;
Completer laneFilterNames;

// apply_commands.cpp
Handler laneApplyCommand, threadApplyCommand, threadFindCommand;

// stack_commands.cpp
Handler backtraceCommand, frameCommand, upCommand, downCommand, infoLocalsCommand, infoArgsCommand;

// data_commands.cpp
Handler printCommand, whatisCommand, examineCommand, displayCommand, undisplayCommand, infoRegistersCommand,
    setPrintRepeatsCommand, setPrintElementsCommand;
Completer registerAndGroupNames, variableNames;

// source_commands.cpp
Handler listCommand, disassembleCommand, setSubstitutePathCommand;

// replay_commands.cpp
Handler gotoStepCommand, whoWroteCommand, infoAccessesCommand;

// help_commands.cpp
Handler helpCommand;

}  // namespace lanescope::console
