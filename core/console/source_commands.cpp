#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/location.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

constexpr std::int64_t kListedLines = 10;

/// Splits "FIRST,LAST" at its comma. One inside a function's parameters or template arguments does not count.
std::optional<std::pair<std::string_view, std::string_view>> splitPair(std::string_view text) {
    const std::size_t comma = text.rfind(',');
    if (comma == std::string_view::npos) return std::nullopt;
    const std::string_view last = trimmed(text.substr(comma + 1));
    const auto unopened = [&](char open, char close) {
        return std::ranges::count(last, close) > std::ranges::count(last, open);
    };
    if (unopened('(', ')') || unopened('<', '>')) return std::nullopt;
    return std::pair(trimmed(text.substr(0, comma)), last);
}

SourceLocation lineOf(const CodePlace& place) {
    if (!place.location) throw Error("There is no line information for that place: compile it with -g.");
    return *place.location;
}

/// The whole path of the source file whose path ends in `name`; with no name, of the current one.
std::string findFile(const std::string& name, const LaneSession& session) {
    const CodePlace first = session.locate({.file = name, .line = 1}).at(0);
    if (lineOf(first).file.ends_with(name)) return first.location->file;
    // Where inlined code starts, a place has the caller's line, and an instruction has its own.
    for (const DisassemblyLine& line : session.disassemble(first.pc)) {
        if (line.location && line.location->file.ends_with(name)) return line.location->file;
    }
    return first.location->file;
}

/// Unlike a breakpoint's, this line need not have code.
SourceLocation findLine(std::string_view text, const Context& context) {
    const BreakpointRequest request = parseLocation(text, context);
    if (request.line != 0) return {findFile(request.file, context.session), request.line};
    return lineOf(context.session.locate(request).at(0));
}

Listing linesFrom(const std::string& file, std::int64_t first) {
    first = std::max<std::int64_t>(first, 1);
    return {file, first, first + kListedLines - 1};
}

Listing linesUpTo(const std::string& file, std::int64_t last) {
    return {file, std::max<std::int64_t>(last - kListedLines + 1, 1), last};
}

Listing linesAround(const SourceLocation& location) {
    return linesFrom(location.file, location.line - kListedLines / 2);
}

Listing linesBetween(std::string_view from, std::string_view to, const Context& context) {
    if (from.empty()) {
        const SourceLocation last = findLine(to, context);
        return linesUpTo(last.file, last.line);
    }
    const SourceLocation first = findLine(from, context);
    if (to.empty()) return linesFrom(first.file, first.line);
    const auto number = parseNumber(to);
    const std::uint64_t last = number ? *number : findLine(to, context).line;
    if (last < first.line) throw Error("inverted range");
    return {first.file, first.line, static_cast<std::int64_t>(std::min<std::uint64_t>(last, UINT32_MAX))};
}

Listing linesToList(std::string_view arguments, const Context& context) {
    const std::optional<Listing>& shown = context.listing;
    if (arguments.empty() || arguments == "+" || arguments == "-") {
        if (!shown) return linesAround(currentLine(context));
        if (arguments != "-") return linesFrom(shown->file, shown->last + 1);
        if (shown->first == 1) throw Error(fmt::format("Already at the start of {}.", fileName(shown->file)));
        return linesUpTo(shown->file, shown->first - 1);
    }
    if (const auto ends = splitPair(arguments)) return linesBetween(ends->first, ends->second, context);
    return linesAround(findLine(arguments, context));
}

/// Takes "/s" off `arguments`, and returns whether it was there.
bool takeSourceModifier(std::string_view& arguments) {
    if (!arguments.starts_with('/')) return false;
    const std::string_view modifier = takeWord(arguments);
    if (modifier != "/s" && modifier != "/m")
        throw Error("Invalid disassembly modifier: only /s is available.");
    return true;
}

std::uint64_t findAddress(std::string_view text, const Context& context) {
    if (text.empty()) {
        const std::optional<LaneFrame> frame = selectedFrame(context);
        if (!frame) throw Error("No frame selected.");
        return frame->place.pc;
    }
    if (text.find_first_of("$0123456789") == 0) return static_cast<std::uint64_t>(context.number(text));
    const CodePlace place = context.session.locate(parseLocation(text, context)).at(0);
    return place.pc - place.offset;
}

}  // namespace

void listCommand(std::string_view arguments, Context& context) {
    Listing listing = linesToList(arguments, context);
    const auto source = context.session.source(listing.file);
    if (source->lines.empty()) throw Error(source->missing);
    const std::int64_t lineCount = std::ssize(source->lines);
    if (listing.first > lineCount) {
        throw Error(fmt::format("Line number {} out of range; \"{}\" has {} lines.", listing.first,
                                fileName(listing.file), lineCount));
    }
    listing.last = std::min(listing.last, lineCount);
    for (std::int64_t line = listing.first; line <= listing.last; ++line) {
        context.say(sourceLineText({listing.file, static_cast<std::uint32_t>(line)}, context));
    }
    context.listing = std::move(listing);
    context.repeatedLine = arguments == "-" ? "list -" : "list";
}

void setSubstitutePathCommand(std::string_view arguments, Context& context) {
    const std::string from(takeQuoted(arguments));
    const std::string to(takeQuoted(arguments));
    if (to.empty() || !arguments.empty())
        throw Error("Incorrect usage: give the recorded folder, and the one on this machine.");
    context.session.substitutePath(from, to);
}

void disassembleCommand(std::string_view arguments, Context& context) {
    const bool withSource = takeSourceModifier(arguments);
    const auto range = splitPair(arguments);
    const std::uint64_t start = findAddress(range ? range->first : arguments, context);
    const CodePlace place = context.session.placeAt(start);
    if (place.symbol.empty()) throw Error("No function contains specified address.");
    const std::string symbol = symbolName(place);

    std::vector<DisassemblyLine> lines = context.session.disassemble(start);
    if (range) {
        const bool isLength = range->second.starts_with('+');
        const std::uint64_t end = (isLength ? start : 0) + context.number(range->second);
        std::erase_if(lines, [&](const auto& line) { return line.address < start || line.address >= end; });
        context.say(fmt::format("Dump of assembler code from {:#x} to {:#x}:", start, end));
    } else {
        context.say(fmt::format("Dump of assembler code for function {}:", symbol));
    }

    const WaveInfo wave = context.selectedWave();
    std::optional<SourceLocation> shown;
    for (const DisassemblyLine& line : lines) {
        if (withSource && line.location && line.location != shown) {
            if (!shown || shown->file != line.location->file)
                context.say(printable(fileName(line.location->file)) + ':');
            context.say(sourceLineText(*line.location, context));
            shown = line.location;
        }
        const bool current = wave.state != WaveState::Ended && line.address == wave.place.pc;
        context.say(fmt::format("{} {:#018x} <{}+{}>:\t{}", current ? "=>" : "  ", line.address,
                                range ? symbol : "", line.address - (start - place.offset), line.text));
    }
    context.say("End of assembler dump.");
}

}  // namespace lanescope::console
