#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/location.h"
#include "core/console/stop_report.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

constexpr std::string_view kBreakpointId = "breakpoint number";

/// Takes a keyword, and all that follows it, off the end of `arguments`. Returns what follows.
std::optional<std::string_view> takeClause(std::string_view& arguments, std::string_view keyword) {
    for (std::string_view rest = arguments; !rest.empty(); takeWord(rest)) {
        std::string_view after = rest;
        if (takeName(after, "_") != keyword ||
            (!after.empty() && after.data() == rest.data() + keyword.size() && after[0] != '('))
            continue;
        if (after.empty()) throw Error(fmt::format("Argument required after \"{}\".", keyword));
        arguments = trimmed(arguments.substr(0, arguments.size() - rest.size()));
        return after;
    }
    return std::nullopt;
}

void addWatchpoint(Breakpoint::Kind kind, std::string_view arguments, Context& context) {
    const std::string condition(takeClause(arguments, "if").value_or(""));
    if (arguments.starts_with("-l ") || arguments.starts_with("-location ")) takeWord(arguments);
    if (arguments.empty()) throw Error("Argument required (expression to compute).");
    const Breakpoint added = context.session.addWatchpoint(std::string(arguments), kind, condition);
    context.say(fmt::format("{} {}: {}", titleOf(kind), added.number, added.request));
}

std::uint32_t addBreakpoint(std::string_view kind, std::string_view arguments, Context& context) {
    const auto condition = takeClause(arguments, "if");
    const auto thread = takeClause(arguments, "thread");
    BreakpointRequest request = parseLocation(arguments, context);
    request.condition = condition.value_or("");
    request.thread = thread ? parseNumber(*thread).value_or(0) : 0;
    if (thread && request.thread == 0) throw Error(fmt::format("Invalid thread ID: {}", *thread));
    const Breakpoint added = context.session.addBreakpoint(request);
    if (added.places.empty()) {
        context.say(printable(fmt::format("{} {} ({}) pending.", kind, added.number, added.request)));
        return added.number;
    }
    const CodePlace& place = added.places.at(0);
    std::string text = fmt::format("{} {} at {:#x}", kind, added.number, place.pc);
    if (added.places.size() > 1) {
        text += fmt::format(": {}. ({} locations)", added.request, added.places.size());
    } else if (place.location) {
        text += fmt::format(": file {}, line {}.", fileName(place.location->file), place.location->line);
    }
    context.say(printable(text));
    return added.number;
}

/// The Address and What columns.
std::string placeColumns(const CodePlace& place) {
    if (!place.location) return fmt::format("{:#018x} {}", place.pc, symbolText(place));
    return printable(fmt::format("{:#018x} in {} at {}", place.pc, place.function, toText(*place.location)));
}

void sayRow(std::string_view number, std::string_view type, std::string_view disposition,
            std::string_view enabled, std::string_view place, Context& context) {
    context.say(fmt::format("{:7} {:14} {:4} {:3} {}", number, type, disposition, enabled, place));
}

void sayBreakpoint(const Breakpoint& breakpoint, Context& context) {
    constexpr std::array kTypes{"breakpoint", "watchpoint", "read watchpoint", "acc watchpoint"};
    const bool several = breakpoint.places.size() > 1;
    const std::string unplaced = fmt::format(
        "{:18} {}", breakpoint.kind == Breakpoint::Kind::Code ? "<PENDING>" : "", breakpoint.request);
    sayRow(std::to_string(breakpoint.number), kTypes.at(static_cast<std::size_t>(breakpoint.kind)),
           context.temporaryBreakpoints.contains(breakpoint.number) ? "del" : "keep",
           breakpoint.isEnabled ? "y" : "n",
           several                     ? "<MULTIPLE>"
           : breakpoint.places.empty() ? unplaced
                                       : placeColumns(breakpoint.places[0]),
           context);
    if (!breakpoint.condition.empty()) context.say("\tstop only if " + breakpoint.condition);
    if (breakpoint.thread != 0) context.say(fmt::format("\tstop only in thread {}", breakpoint.thread));
    if (breakpoint.hits > 0) {
        context.say(fmt::format("\tbreakpoint already hit {} time{}", breakpoint.hits,
                                breakpoint.hits > 1 ? "s" : ""));
    }
    if (const auto ignored = context.hitsToIgnore.find(breakpoint.number);
        ignored != context.hitsToIgnore.end()) {
        context.say(fmt::format("\tignore next {} hits", ignored->second));
    }
    for (std::size_t i = 0; several && i < breakpoint.places.size(); ++i) {
        sayRow(fmt::format("{}.{}", breakpoint.number, i + 1), "", "", "y",
               placeColumns(breakpoint.places[i]), context);
    }
}

std::vector<Breakpoint> selectedBreakpoints(const std::vector<IdRange>& ids, const Context& context) {
    std::vector<Breakpoint> breakpoints = context.session.breakpoints();
    std::erase_if(breakpoints, [&](const Breakpoint& each) { return !selects(ids, each.number); });
    return breakpoints;
}

/// Afterwards it throws Error if a number names none.
void forEachNamed(std::string_view arguments, const Context& context,
                  const std::function<void(std::uint32_t)>& act) {
    const std::vector<IdRange> ids = parseIds(arguments, kBreakpointId);
    const auto missing = std::ranges::find_if(
        ids, [&](const IdRange& range) { return selectedBreakpoints({range}, context).empty(); });
    for (const Breakpoint& breakpoint : selectedBreakpoints(ids, context)) act(breakpoint.number);
    if (missing != ids.end()) throw Error(fmt::format("No breakpoint number {}.", missing->first));
}

void sayTable(const std::vector<Breakpoint>& breakpoints, Context& context) {
    sayRow("Num", "Type", "Disp", "Enb", "Address            What", context);
    for (const Breakpoint& breakpoint : breakpoints) sayBreakpoint(breakpoint, context);
}

}  // namespace

std::uint32_t takeBreakpointNumber(std::string_view& arguments, const Context& context) {
    if (arguments.empty()) throw Error("Argument required (breakpoint number).");
    const std::string_view word = takeWord(arguments);
    const auto number = parseNumber<std::uint32_t>(word);
    if (!number) throw Error(fmt::format("Bad breakpoint argument: '{}'", word));
    if (selectedBreakpoints({{*number, *number}}, context).empty())
        throw Error(fmt::format("No breakpoint number {}.", *number));
    return *number;
}

void watchCommand(std::string_view arguments, Context& context) {
    addWatchpoint(Breakpoint::Kind::Write, arguments, context);
}

void rwatchCommand(std::string_view arguments, Context& context) {
    addWatchpoint(Breakpoint::Kind::Read, arguments, context);
}

void awatchCommand(std::string_view arguments, Context& context) {
    addWatchpoint(Breakpoint::Kind::Access, arguments, context);
}

void conditionCommand(std::string_view arguments, Context& context) {
    const std::uint32_t number = takeBreakpointNumber(arguments, context);
    context.session.setCondition(number, std::string(arguments));
    if (arguments.empty()) context.say(fmt::format("Breakpoint {} now unconditional.", number));
}

void enableCommand(std::string_view arguments, Context& context) {
    forEachNamed(arguments, context,
                 [&](std::uint32_t number) { context.session.enableBreakpoint(number, true); });
}

void disableCommand(std::string_view arguments, Context& context) {
    forEachNamed(arguments, context,
                 [&](std::uint32_t number) { context.session.enableBreakpoint(number, false); });
}

void breakCommand(std::string_view arguments, Context& context) {
    addBreakpoint("Breakpoint", arguments, context);
}

void tbreakCommand(std::string_view arguments, Context& context) {
    context.temporaryBreakpoints.insert(addBreakpoint("Temporary breakpoint", arguments, context));
}

void deleteCommand(std::string_view arguments, Context& context) {
    forEachNamed(arguments, context, [&](std::uint32_t number) {
        context.session.removeBreakpoint(number);
        context.temporaryBreakpoints.erase(number);
        context.hitsToIgnore.erase(number);
        if (context.stoppedAtBreakpoint == number) context.stoppedAtBreakpoint = 0;
    });
}

void infoWatchpointsCommand(std::string_view arguments, Context& context) {
    std::vector<Breakpoint> watchpoints = selectedBreakpoints(parseIds(arguments, kBreakpointId), context);
    std::erase_if(watchpoints, [](const Breakpoint& it) { return it.kind == Breakpoint::Kind::Code; });
    watchpoints.empty() ? context.say("No watchpoints.") : sayTable(watchpoints, context);
}

void infoBreakpointsCommand(std::string_view arguments, Context& context) {
    const std::vector<Breakpoint> breakpoints =
        selectedBreakpoints(parseIds(arguments, kBreakpointId), context);
    if (breakpoints.empty()) {
        context.say(arguments.empty() ? "No breakpoints or watchpoints."
                                      : fmt::format("No breakpoint or watchpoint matching '{}'.", arguments));
        return;
    }
    sayTable(breakpoints, context);
}

}  // namespace lanescope::console
