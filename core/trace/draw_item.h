#pragma once

#include <cstdint>

#include "core/trace/event.h"

namespace lanescope {

/// One box of a timeline: an event, or a fold of events that are each narrower than a pixel.
/// A fold is under two pixels wide and holds no gap as wide as one.
struct DrawItem {
    Time start = 0;
    Time end = 0;
    /// 1 for a single event.
    std::uint64_t count = 1;
    /// The sum of the durations, by which to shade a fold.
    Time busy = 0;
    /// The duration, position on the track, name and kind of the event, or of a fold's longest.
    Time longest = 0;
    std::uint64_t position = 0;
    StringId name = StringId::Empty;
    EventKind kind = EventKind::Other;
    /// Those that any of its events has.
    EventFlags flags = EventFlags::None;
    /// From 0. Each event takes the first row that is free at its start.
    std::uint16_t row = 0;
    /// The values of samples, as closely as drawing needs them.
    float lowest = 0;
    float highest = 0;
    float latest = 0;

    friend constexpr bool operator==(const DrawItem&, const DrawItem&) = default;
};

}  // namespace lanescope
