#include "core/console/location.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

std::string_view unquote(std::string_view text) {
    text = trimmed(text);
    const bool quoted =
        text.size() >= 2 && text.front() == text.back() && (text[0] == '\'' || text[0] == '"');
    return quoted ? text.substr(1, text.size() - 2) : text;
}

/// The colon after a file's name, which is not one of a C++ name's two.
std::size_t findFileColon(std::string_view text) {
    std::size_t colon = text.find(':');
    while (colon != std::string_view::npos && text.substr(colon).starts_with("::")) {
        colon = text.find(':', colon + 2);
    }
    return colon;
}

std::optional<std::uint32_t> parseLine(std::string_view text) {
    const auto line = parseNumber(text);
    if (!line) return std::nullopt;
    if (*line > std::numeric_limits<std::int32_t>::max()) {
        throw Error(fmt::format("Line number {} out of range.", *line));
    }
    return static_cast<std::uint32_t>(*line);
}

}  // namespace

BreakpointRequest parseLocation(std::string_view text, const Context& context) {
    BreakpointRequest request;
    text = unquote(text);
    if (text.empty()) return request;
    if (text.starts_with('*')) {
        request.address = static_cast<std::uint64_t>(context.number(text.substr(1)));
        return request;
    }
    if (text.starts_with('+') || text.starts_with('-')) {
        const auto distance = parseLine(text.substr(1));
        if (!distance) throw Error(fmt::format("malformed line offset: \"{}\"", text));
        const SourceLocation here = currentLine(context);
        request.file = here.file;
        request.line =
            text[0] == '+' ? here.line + *distance : std::max(here.line, *distance + 1) - *distance;
        return request;
    }
    if (const std::size_t colon = findFileColon(text); colon != std::string_view::npos) {
        request.file = unquote(text.substr(0, colon));
        text = unquote(text.substr(colon + 1));
        if (text.empty()) throw Error("malformed linespec error: unexpected end of input");
    }
    if (const auto line = parseLine(text)) {
        request.line = std::max(*line, 1U);
        if (request.file.empty() && context.listing) request.file = context.listing->file;
    } else {
        request.function = text;
    }
    return request;
}

SourceLocation currentLine(const Context& context) {
    if (!context.session.shape().hasLines) {
        throw Error("This kernel has no line information: compile it with -g, or use \"disassemble\".");
    }
    const std::optional<LaneFrame> frame = selectedFrame(context);
    if (!frame || !frame->place.location)
        throw Error("There is no current source line: name a file, as in FILE:LINE.");
    return *frame->place.location;
}

std::vector<std::string> locationNames(const Context& context) {
    return context.session.functionNames();
}

}  // namespace lanescope::console
