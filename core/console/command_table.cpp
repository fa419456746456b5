#include "core/console/command_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/console/context.h"
#include "core/console/expression.h"
#include "core/console/location.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

void quitCommand(std::string_view arguments, Context& context) {
    expectNoArguments("quit", arguments);
    context.result.quit = true;
}

/// For the settings that GDB scripts start with, and which have no other value here.
void expectSetting(std::string_view given, std::string_view only) {
    if (given != only) throw Error(fmt::format("This setting is always \"{}\".", only));
}

void alwaysOn(std::string_view value, Context& /*context*/) {
    expectSetting(value.empty() ? "on" : value, "on");
}

void alwaysOff(std::string_view value, Context& /*context*/) {
    expectSetting(value, "off");
}

constexpr auto kCommands = std::to_array<Command>({
    {"break", "b", breakCommand, "[LOCATION]",
     "Set a breakpoint.\n"
     "LOCATION is FUNCTION, LINE, FILE:LINE, +LINES, -LINES or *ADDRESS; with none, it is where the wave "
     "stands.\n"
     "A wave passes a breakpoint at which none of its lanes is active.",
     locationNames},
    {"tbreak", "", tbreakCommand, "[LOCATION]", "Set a breakpoint that is deleted when it is hit.",
     locationNames},
    {"delete", "d", deleteCommand, "[IDS]", "Delete breakpoints; with no IDS, all of them."},
    {"delete breakpoints", "", deleteCommand, "[IDS]", "The same as \"delete\"."},
    {"continue", "c fg", continueCommand, "[N]",
     "Run until a breakpoint, a fault or the launch's end.\n"
     "The selected wave moves, and others only as far as it has to wait for them. When it ends, the next "
     "goes on.\n"
     "At a breakpoint, N passes that breakpoint N - 1 times. Ctrl+C interrupts."},
    {"step", "s", stepCommand, "[N]",
     "Run the selected wave to another source line, N times.\n"
     "It enters the program's functions, and passes over HIP's."},
    {"stepi", "si", stepiCommand, "[N]", "Run one instruction of the selected wave, or N."},
    {"run", "r", runCommand, "", "Start the launch again, and continue."},
    {"starti", "start restart", startiCommand, "",
     "Start the launch again, and stop at its first instruction."},
    {"thread", "t", threadCommand, "[ID]", "Select a wave, or show which one is selected."},
    {"lane", "", laneCommand, "[EXPRESSION]",
     "Select a lane of the wave, or show which one is selected.\n"
     "Each wave remembers its lane."},
    {"print", "p inspect", printCommand, "[/FORMAT] [EXPRESSION]",
     "Show a register, or an integer expression over registers.\n"
     "$s4 is a scalar register, $v0 a vector register with a value for each lane, and $v0[3] its lane 3.\n"
     "There are also $pc, $exec, $vcc and the rest of \"info registers\", $_lane and $_lane_count.\n"
     "$ is the last value shown, $$ the one before, and $N the Nth.\n"
     "FORMAT is x (hex), z (padded hex), o (octal), t (binary), d (signed), u (unsigned), c (character),\n"
     "f (the bits as a float) or a (address).",
     variableNames},
    {"list", "l", listCommand, "[LOCATION|FIRST,LAST|-]",
     "Show source lines.\n"
     "With no argument: ten around the wave's line, and then the next ten. \"-\" goes backwards.",
     locationNames},
    {"disassemble", "", disassembleCommand, "[/s] [WHERE]",
     "Show a function's instructions.\n"
     "WHERE is FUNCTION, ADDRESS, START,END or START,+LENGTH. /s adds the source lines.",
     locationNames},
    {"info", "i inf", nullptr, "", "Show waves, lanes, registers or breakpoints."},
    {"info threads", "", infoThreadsCommand, "[IDS]",
     "List the waves that have not ended.\n"
     "IDS are numbers and ranges, like 1-4 9. A long list is cut short, and says how to go on."},
    {"info lanes", "", infoLanesCommand, "[-all|-active|-inactive] [IDS]",
     "List the lanes of the selected wave.\n"
     "A lane is A (active), I (inactive: masked off by divergence) or U (unused: it has no work-item).\n"
     "Unused lanes are shown only with -all. IDS are numbers and ranges, like 0-3 7.",
     laneFilterNames},
    {"info registers", "r all-registers", infoRegistersCommand, "[NAMES]",
     "List the registers of the selected wave.\n"
     "NAMES are registers, or the groups system, scalar, vector and all.",
     registerAndGroupNames},
    {"info breakpoints", "b", infoBreakpointsCommand, "[IDS]", "List the breakpoints."},
    {"set", "", nullptr, "", "Change a setting."},
    {"set print", "p", nullptr, "", "Change how values are shown."},
    {"set print repeats", "", setPrintRepeatsCommand, "N|unlimited",
     "Fold more than N equal lanes into one."},
    {"set breakpoint", "", nullptr, "", "For ROCgdb's scripts."},
    {"set breakpoint pending", "", alwaysOn, "on", "Does nothing: the kernel's code is always loaded."},
    {"set amdgpu", "", nullptr, "", "For ROCgdb's scripts."},
    {"set amdgpu precise-memory", "", alwaysOn, "on", "Does nothing: faults are always precise."},
    {"set confirm", "", alwaysOff, "off", "Does nothing: the console never asks."},
    {"set pagination", "", alwaysOff, "off", "Does nothing: the console never pages."},
    {"help", "h", helpCommand, "[COMMAND]", "List the commands, or explain one."},
    {"quit", "q exit", quitCommand, "", "Leave the console."},

    {"advance"},
    {"awatch"},
    {"backtrace", "bt where"},
    {"condition"},
    {"disable", "dis disa"},
    {"dispatch"},
    {"display", "disp"},
    {"down"},
    {"enable"},
    {"finish", "fin"},
    {"frame", "f"},
    {"info agents"},
    {"info args"},
    {"info dispatches"},
    {"info frame"},
    {"info line"},
    {"info locals"},
    {"info queues"},
    {"info stack"},
    {"info watchpoints"},
    {"interrupt"},
    {"lane apply"},
    {"next", "n"},
    {"nexti", "ni"},
    {"queue"},
    {"reverse-continue", "rc"},
    {"reverse-finish"},
    {"reverse-next", "rn"},
    {"reverse-nexti", "rni"},
    {"reverse-step", "rs"},
    {"reverse-stepi", "rsi"},
    {"rwatch"},
    {"set variable"},
    {"thread apply"},
    {"thread find"},
    {"until", "u"},
    {"up"},
    {"watch"},
    {"x"},
});

std::string_view parentOf(const Command& command) {
    const std::size_t blank = command.name.rfind(' ');
    return blank == std::string_view::npos ? "" : command.name.substr(0, blank);
}

bool isSpelled(const Command& command, std::string_view word) {
    for (std::string_view aliases = command.aliases; !aliases.empty();) {
        if (takeWord(aliases) == word) return true;
    }
    return command.lastWord() == word;
}

/// "command", or "info command".
std::string kindOfCommand(std::string_view parent) {
    return parent.empty() ? "command" : fmt::format("{} command", parent);
}

/// Null if `word` names nothing under `parent`.
const Command* findSubcommand(std::string_view parent, std::string_view word) {
    if (word.empty()) return nullptr;
    std::vector<const Command*> matches;
    for (const Command* command : subcommands(parent)) {
        if (isSpelled(*command, word)) return command;
        if (command->lastWord().starts_with(word)) matches.push_back(command);
    }
    if (matches.size() <= 1) return matches.empty() ? nullptr : matches[0];

    std::ranges::sort(matches, {}, &Command::name);
    std::string names;
    for (const Command* match : matches) names.append(names.empty() ? "" : ", ").append(match->lastWord());
    throw Error(fmt::format("Ambiguous {} \"{}\": {}.", kindOfCommand(parent), word, names));
}

}  // namespace

std::span<const Command> allCommands() {
    return kCommands;
}

std::vector<const Command*> subcommands(std::string_view parent) {
    std::vector<const Command*> found;
    for (const Command& command : kCommands) {
        if (parentOf(command) == parent) found.push_back(&command);
    }
    return found;
}

const Command& takeCommand(std::string_view& line) {
    line = trim(line);
    const Command* command = nullptr;
    do {
        const std::string_view parent = command ? command->name : "";
        std::string_view rest = line;
        const Command* child = findSubcommand(parent, takeName(rest, "-_"));
        if (!child && command && command->run) break;
        if (!child) {
            throw Error(fmt::format("Undefined {}: \"{}\".  Try \"help{}{}\".", kindOfCommand(parent),
                                    takeWord(line), parent.empty() ? "" : " ", parent));
        }
        if (!child->isAvailable()) {
            throw Error(fmt::format("\"{}\" is not available yet; \"help\" lists what is.", child->name));
        }
        command = child;
        line = rest;
    } while (!line.empty());
    return *command;
}

}  // namespace lanescope::console
