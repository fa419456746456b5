#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/location.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

constexpr std::string_view kBreakpointId = "breakpoint number";

void refuseConditions(std::string_view arguments) {
    while (!arguments.empty()) {
        const std::string_view word = takeWord(arguments);
        if (word == "if" || word.starts_with("if(") || (word == "thread" && !arguments.empty())) {
            throw Error("Conditions on breakpoints are not available yet.");
        }
    }
}

std::uint32_t addBreakpoint(std::string_view kind, std::string_view arguments, Context& context) {
    refuseConditions(arguments);
    const Breakpoint added = context.session.addBreakpoint(parseLocation(arguments, context));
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
    const bool several = breakpoint.places.size() != 1;
    sayRow(std::to_string(breakpoint.number), "breakpoint",
           context.temporaryBreakpoints.contains(breakpoint.number) ? "del" : "keep", "y",
           several ? "<MULTIPLE>" : placeColumns(breakpoint.places[0]), context);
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

}  // namespace

void breakCommand(std::string_view arguments, Context& context) {
    addBreakpoint("Breakpoint", arguments, context);
}

void tbreakCommand(std::string_view arguments, Context& context) {
    context.temporaryBreakpoints.insert(addBreakpoint("Temporary breakpoint", arguments, context));
}

void deleteCommand(std::string_view arguments, Context& context) {
    const std::vector<IdRange> ids = parseIds(arguments, kBreakpointId);
    const auto missing = std::ranges::find_if(
        ids, [&](const IdRange& range) { return selectedBreakpoints({range}, context).empty(); });
    for (const Breakpoint& breakpoint : selectedBreakpoints(ids, context)) {
        context.session.removeBreakpoint(breakpoint.number);
        context.temporaryBreakpoints.erase(breakpoint.number);
        context.hitsToIgnore.erase(breakpoint.number);
        if (context.stoppedAtBreakpoint == breakpoint.number) context.stoppedAtBreakpoint = 0;
    }
    if (missing != ids.end()) throw Error(fmt::format("No breakpoint number {}.", missing->first));
}

void infoBreakpointsCommand(std::string_view arguments, Context& context) {
    const std::vector<Breakpoint> breakpoints =
        selectedBreakpoints(parseIds(arguments, kBreakpointId), context);
    if (breakpoints.empty()) {
        context.say(arguments.empty() ? "No breakpoints or watchpoints."
                                      : fmt::format("No breakpoint or watchpoint matching '{}'.", arguments));
        return;
    }
    sayRow("Num", "Type", "Disp", "Enb", "Address            What", context);
    for (const Breakpoint& breakpoint : breakpoints) sayBreakpoint(breakpoint, context);
}

}  // namespace lanescope::console
