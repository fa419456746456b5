#include "core/console/frames.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/console/context.h"
#include "core/debuginfo/names.h"

namespace lanescope::console {

std::string fileName(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

std::string symbolName(const CodePlace& place) {
    return printable(demangle(place.symbol));
}

std::string symbolText(const CodePlace& place) {
    if (place.offset == 0) return fmt::format("<{}>", symbolName(place));
    return fmt::format("<{}+{}>", symbolName(place), place.offset);
}

std::string frameText(const CodePlace& place) {
    std::string text = place.location && place.startsLine ? "" : fmt::format("{:#018x} in ", place.pc);
    text += place.function.empty() ? "??" : place.function;
    text += " ()";
    if (place.location) text += " at " + toText(*place.location);
    return printable(text);
}

std::string sourceLineText(const SourceLocation& location, const Context& context) {
    const auto source = context.session.source(location.file);
    if (location.line == 0 || location.line > source->lines.size()) {
        return fmt::format("{}\tin {}", location.line, printable(location.file));
    }
    return fmt::format("{}\t{}", location.line, source->lines[location.line - 1]);
}

std::string selectionText(const Context& context) {
    const WaveInfo wave = context.selectedWave();
    const std::uint32_t lane = context.session.selectedLane();
    return fmt::format("{}, lane {} ({})", wave.thread, lane, laneTargetId(wave, lane));
}

void sayFrame(std::string_view prefix, const CodePlace& place, Context& context) {
    context.say(fmt::format("{}{}", prefix, frameText(place)));
    if (place.location) context.say(sourceLineText(*place.location, context));
    context.listing.reset();
}

}  // namespace lanescope::console
