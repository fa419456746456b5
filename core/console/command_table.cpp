#include "core/console/command_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/console/context.h"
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

constexpr Command motionCommand(std::string_view name, std::string_view aliases, Motion motion,
                                std::string_view help) {
    return {name, aliases, nullptr, forwardFormOf(motion) == Motion::Finish ? "" : "[N]",
            help, nullptr, motion};
}

constexpr auto kCommands = std::to_array<Command>({
    {"break", "b", breakCommand, "[LOCATION] [thread ID] [if CONDITION]",
     "Set a breakpoint.\n"
     "LOCATION is FUNCTION, LINE, FILE:LINE, +LINES, -LINES or *ADDRESS; with none, it is where the wave "
     "stands.\n"
     "A wave stops if it has an active lane for which CONDITION holds, as in \"break 12 if threadIdx.x == "
     "5\".",
     locationNames},
    {"tbreak", "", tbreakCommand, "[LOCATION] [if CONDITION]",
     "Set a breakpoint that is deleted when it is hit.", locationNames},
    {"watch", "", watchCommand, "EXPRESSION [if CONDITION]",
     "Stop when a value changes.\n"
     "What lies in memory is watched at its present address, for writes by any lane that can reach it.\n"
     "Anything else is worked out after each instruction, in the selected lane and frame.",
     variableNames},
    {"rwatch", "", rwatchCommand, "EXPRESSION", "Stop when a lane reads that memory.", variableNames},
    {"awatch", "", awatchCommand, "EXPRESSION", "Stop when a lane reads or writes that memory.",
     variableNames},
    {"condition", "", conditionCommand, "ID [CONDITION]", "Change a breakpoint's condition, or remove it.",
     variableNames},
    {"ignore", "", ignoreCommand, "ID N", "Pass a breakpoint N times."},
    {"enable", "", enableCommand, "[IDS]", "Switch breakpoints on."},
    {"disable", "dis disa", disableCommand, "[IDS]", "Switch breakpoints off."},
    {"delete", "d", deleteCommand, "[IDS]", "Delete breakpoints; with no IDS, all of them."},
    {"delete breakpoints", "", deleteCommand, "[IDS]", "The same as \"delete\"."},
    motionCommand("continue", "c fg", Motion::Continue,
                  "Run until a breakpoint, a fault or the launch's end.\n"
                  "The selected wave moves, and others only as far as it has to wait for them. When it ends, "
                  "the next goes on.\n"
                  "At a breakpoint, N passes that breakpoint N - 1 times. Ctrl+C interrupts.\n"
                  "\"continue&\" runs in the background, until \"interrupt\"."),
    {"interrupt", "", interruptCommand, "", "Stop what runs in the background."},
    motionCommand("step", "s", Motion::Step,
                  "Run the selected wave to another source line, N times.\nIt enters the program's "
                  "functions, and passes over HIP's."),
    motionCommand("next", "n", Motion::Next, "The same, but over all calls."),
    motionCommand("stepi", "si", Motion::StepInstruction, "Run one instruction of the selected wave, or N."),
    motionCommand("nexti", "ni", Motion::NextInstruction, "The same, but over calls."),
    motionCommand("finish", "fin", Motion::Finish, "Run until the selected frame returns."),
    motionCommand("reverse-continue", "rc", Motion::ReverseContinue,
                  "Go back to the last breakpoint or watchpoint that any wave hit."),
    motionCommand("reverse-step", "rs", Motion::ReverseStep,
                  "Go back to the start of the wave's last line.\nMemory and the other waves go back too."),
    motionCommand("reverse-next", "rn", Motion::ReverseNext, "The same, but over all calls."),
    motionCommand("reverse-stepi", "rsi", Motion::ReverseStepInstruction,
                  "Undo one instruction of the selected wave, or N."),
    motionCommand("reverse-nexti", "rni", Motion::ReverseNextInstruction, "The same, but over calls."),
    motionCommand("reverse-finish", "", Motion::ReverseFinish, "Go back to the call of the selected frame."),
    {"goto-step", "", gotoStepCommand, "N", "Go to where the wave has executed N instructions."},
    {"who-wrote", "", whoWroteCommand, "EXPRESSION",
     "Go to the lane and instruction that last write an element, such as out[17].\nIt runs the whole launch "
     "from its start.",
     variableNames},
    {"run", "r", runCommand, "", "Start the launch again, and continue."},
    {"starti", "start restart", startiCommand, "",
     "Start the launch again, and stop at its first instruction."},
    {"thread", "t", threadCommand, "[ID]", "Select a wave, or show which one is selected."},
    {"thread apply", "", threadApplyCommand, "IDS|all [FLAGS] COMMAND",
     "Run a command in each of those threads.\n"
     "\"all\" starts with the last, unless -ascending follows.\n"
     "-q drops the headings, -c goes on after errors, and -s hides errors and empty results."},
    {"thread find", "", threadFindCommand, "REGEX", "List the lanes whose target id matches."},
    {"lane", "", laneCommand, "[EXPRESSION]",
     "Select a lane of the wave, or show which one is selected.\nEach wave remembers its lane."},
    {"lane apply", "", laneApplyCommand, "IDS|all [FLAGS] COMMAND",
     "Run a command in each of those lanes.\n"
     "-active, -inactive and -all filter them, as in \"info lanes\".\n"
     "-q drops the headings, -c goes on after errors, and -s hides errors and empty results.",
     laneFilterNames},
    {"backtrace", "bt where", backtraceCommand, "[full] [N]", "List the wave's calls, inlined ones too."},
    {"frame", "f", frameCommand, "[LEVEL]", "Select a frame, or show which one is selected."},
    {"up", "", upCommand, "[N]", "Select the caller's frame."},
    {"down", "", downCommand, "[N]", "Select the callee's frame."},
    {"print", "p inspect", printCommand, "[/FORMAT] [EXPRESSION]",
     "Show a C expression's value in the selected lane.\n"
     "It can have variables, threadIdx and its kin, get_global_id(0) and its kin, casts, and ARRAY@COUNT.\n"
     "$s4 is a scalar register, $v0 a vector register with a value for each lane, and $v0[3] its lane 3.\n"
     "There are also $pc, $exec, $vcc and the rest of \"info registers\", $_lane, $_lane_count, $_wave_id "
     "and $_step.\n"
     "$ is the last value shown, $$ the one before, and $N the Nth.\n"
     "FORMAT is x (hex), z (padded hex), o (octal), t (binary), d (signed), u (unsigned), c (character),\n"
     "f (the bits as a float) or a (address).",
     variableNames},
    {"x", "", examineCommand, "[/COUNT FORMAT SIZE] [ADDRESS]",
     "Show memory, as in \"x/8fw out\".\n"
     "FORMAT is one of print's, s (text) or i (instructions). SIZE is b, h, w or g, for 1, 2, 4 or 8 bytes.\n"
     "local#0x10 is an address in the LDS, and private_lane#0x10 one in the lane's private memory.",
     variableNames},
    {"whatis", "", whatisCommand, "EXPRESSION", "Show an expression's type.", variableNames},
    {"display", "disp", displayCommand, "[/FORMAT] [EXPRESSION]", "Show an expression at every stop.",
     variableNames},
    {"undisplay", "", undisplayCommand, "[IDS]", "Stop doing that."},
    {"list", "l", listCommand, "[LOCATION|FIRST,LAST|-]",
     "Show source lines.\n"
     "With no argument: ten around the wave's line, and then the next ten. \"-\" goes backwards.",
     locationNames},
    {"disassemble", "", disassembleCommand, "[/s] [WHERE]",
     "Show a function's instructions.\n"
     "WHERE is FUNCTION, ADDRESS, START,END or START,+LENGTH. /s adds the source lines.",
     locationNames},
    {"info", "i inf", nullptr, "", "Show waves, lanes, variables, registers or breakpoints."},
    {"info threads", "", infoThreadsCommand, "[IDS]",
     "List the waves that have not ended.\n"
     "IDS are numbers and ranges, like 1-4 9. A long list is cut short, and says how to go on."},
    {"info lanes", "", infoLanesCommand, "[-all|-active|-inactive] [IDS]",
     "List the lanes of the selected wave.\n"
     "A lane is A (active), I (inactive: masked off by divergence) or U (unused: it has no work-item).\n"
     "While it runs in the background, it is R.\n"
     "Unused lanes are shown only with -all. IDS are numbers and ranges, like 0-3 7.",
     laneFilterNames},
    {"info agents", "", infoAgentsCommand, "[IDS]", "List the GPUs."},
    {"info queues", "", infoQueuesCommand, "[IDS]", "List the queues."},
    {"info dispatches", "", infoDispatchesCommand, "[-full] [IDS]", "List the launches that are running."},
    {"info locals", "", infoLocalsCommand, "", "List the frame's variables, in the selected lane."},
    {"info args", "", infoArgsCommand, "", "List the frame's arguments, in the selected lane."},
    {"info stack", "", backtraceCommand, "[N]", "The same as \"backtrace\"."},
    {"info accesses", "", infoAccessesCommand, "", "List uncoalesced accesses and bank conflicts, by line."},
    {"info registers", "r all-registers", infoRegistersCommand, "[NAMES]",
     "List the registers of the selected wave.\n"
     "NAMES are registers, or the groups system, scalar, vector and all.",
     registerAndGroupNames},
    {"info breakpoints", "b", infoBreakpointsCommand, "[IDS]", "List the breakpoints."},
    {"info watchpoints", "", infoWatchpointsCommand, "[IDS]", "List the watchpoints."},
    {"set", "", nullptr, "", "Change a setting."},
    {"set print", "p", nullptr, "", "Change how values are shown."},
    {"set print repeats", "", setPrintRepeatsCommand, "N|unlimited",
     "Fold more than N equal lanes into one."},
    {"set print elements", "", setPrintElementsCommand, "N|unlimited",
     "Show at most N elements of an array."},
    {"set substitute-path", "", setSubstitutePathCommand, "FROM TO",
     "Look under TO for source files under FROM that are missing."},
    {"set breakpoint", "", nullptr, "", "For ROCgdb's scripts."},
    {"set breakpoint pending", "", alwaysOn, "on", "Does nothing: it is always on."},
    {"set amdgpu", "", nullptr, "", "For ROCgdb's scripts."},
    {"set amdgpu precise-memory", "", alwaysOn, "on", "Does nothing: faults are always precise."},
    {"set confirm", "", alwaysOff, "off", "Does nothing: the console never asks."},
    {"set pagination", "", alwaysOff, "off", "Does nothing: the console never pages."},
    {"help", "h", helpCommand, "[COMMAND]", "List the commands, or explain one."},
    {"quit", "q exit", quitCommand, "", "Leave the console."},

    {"advance"},
    {"dispatch"},
    {"info frame"},
    {"info line"},
    {"queue"},
    {"set variable"},
    {"until", "u"},
});

bool worksWhileRunning(const Command& command) {
    return command.name.starts_with("set") || isOneOf(command.name, {"interrupt",
                                                                     "thread",
                                                                     "thread apply",
                                                                     "thread find",
                                                                     "lane",
                                                                     "lane apply",
                                                                     "info",
                                                                     "info threads",
                                                                     "info lanes",
                                                                     "info agents",
                                                                     "info queues",
                                                                     "info dispatches",
                                                                     "info breakpoints",
                                                                     "info watchpoints",
                                                                     "break",
                                                                     "tbreak",
                                                                     "delete",
                                                                     "delete breakpoints",
                                                                     "enable",
                                                                     "disable",
                                                                     "condition",
                                                                     "print",
                                                                     "help",
                                                                     "quit"});
}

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
    line = trimmed(line);
    const Command* command = nullptr;
    do {
        const std::string_view parent = command ? command->name : "";
        std::string_view rest = line;
        const Command* child = findSubcommand(parent, takeName(rest, "-_"));
        if (!child && command && command->doesSomething()) break;
        if (!child) {
            throw Error(fmt::format("Undefined {}: \"{}\".  Try \"help{}{}\".", kindOfCommand(parent),
                                    takeWord(line), parent.empty() ? "" : " ", parent));
        }
        if (!child->isAvailable()) {
            throw Error(fmt::format("\"{}\" is not available; \"help\" lists what is.", child->name));
        }
        command = child;
        line = rest;
    } while (!line.empty());
    return *command;
}

void runCommandLine(std::string_view line, Context& context) {
    if (line.empty() || line.starts_with('#')) return;
    const Command& command = takeCommand(line);
    if (context.background && !worksWhileRunning(command))
        throw Error(
            "Cannot execute this command while the target is running. Use the \"interrupt\" command to stop "
            "the target and then try again.");
    if (command.motion) return move(*command.motion, command.name, line, context);
    if (command.run != nullptr) return command.run(line, context);
    helpCommand(command.name, context);
    throw Error(fmt::format("\"{}\" must be followed by the name of a subcommand.", command.name));
}

}  // namespace lanescope::console
