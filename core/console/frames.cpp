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

std::string nameOf(const LaneVariable& variable) {
    return variable.name + (variable.value.isFromEntry ? "@entry" : "");
}

std::string frameText(const LaneFrame& frame) {
    const CodePlace& place = frame.place;
    std::string arguments;
    for (const LaneVariable& it : frame.arguments)
        arguments += fmt::format("{}{}={}", arguments.empty() ? "" : ", ", nameOf(it),
                                 it.value.isScalar || !it.value.isKnown ? it.value.text : "...");
    std::string text = place.location && place.startsLine ? "" : fmt::format("{:#018x} in ", place.pc);
    text += fmt::format("{} ({})", place.function.empty() ? "??" : place.function, arguments);
    if (place.location) text += " at " + toText(*place.location);
    return printable(text);
}

std::string levelText(std::uint32_t level) {
    return fmt::format("#{:<2} ", level);
}

std::optional<LaneFrame> selectedFrame(const Context& context) {
    const LaneFocus focus = context.focus();
    std::vector<LaneFrame> frames = context.session.frames(focus.thread, focus.lane, focus.frame + 1);
    return frames.empty() ? std::nullopt : std::optional(std::move(frames.back()));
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
    if (wave.isHostThread()) return fmt::format("{} ({})", wave.thread, waveTargetId(wave));
    return fmt::format("{}, lane {} ({})", wave.thread, context.focus().lane,
                       laneTargetId(wave, context.focus().lane));
}

void sayFrame(std::string_view prefix, Context& context) {
    context.listing.reset();
    const std::optional<LaneFrame> frame = selectedFrame(context);
    if (!frame) return;
    context.say(fmt::format("{}{}", prefix, frameText(*frame)));
    if (frame->place.location) context.say(sourceLineText(*frame->place.location, context));
}

}  // namespace lanescope::console
