#include "core/console/context.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/console/background_run.h"

namespace lanescope::console {

Context::Context(LaneSession& debugged) : session(debugged) {}

Context::~Context() = default;

LaneFocus Context::focus() const {
    LaneFocus selected = session.focus();
    selected.lane = appliedLane.value_or(selected.lane);
    return selected;
}

WaveInfo Context::wave(ThreadNumber thread) const {
    WaveInfo info = session.wave(thread);
    for (std::uint32_t lane = 0; background && lane < info.usedLanes; ++lane)
        info.lanes[lane].state = LaneState::Running;
    return info;
}

WaveInfo Context::liveWave() const {
    WaveInfo info = selectedWave();
    if (info.state == WaveState::Ended) throw Error("No thread selected.");
    return info;
}

std::int64_t Context::number(std::string_view expression) const {
    // That saves a live debugger a question. A leading 0 means octal.
    if (const auto plain = parseNumber<std::uint32_t>(expression); plain && !expression.starts_with('0'))
        return *plain;
    const LaneReading reading = session.evaluate(expression, focus(), {});
    if (reading.integer) return *reading.integer;
    if (!reading.isKnown) throw Error(fmt::format("\"{}\" is {}.", expression, reading.text));
    throw Error(reading.isVector ? "One number is needed here, not a vector: pick a lane, as in $v0[$_lane]."
                                 : "An integer is needed here.");
}

void Context::checkInterrupt() const {
    if (stop.stop_requested()) throw Cancelled();
}

}  // namespace lanescope::console
