#pragma once

#include <algorithm>
#include <span>
#include <stop_token>

#include "core/trace/trace.h"

namespace lanescope {

/// No kinds at all stands for every kind.
inline bool includesKind(std::span<const EventKind> kinds, EventKind kind) {
    return kinds.empty() || std::ranges::find(kinds, kind) != kinds.end();
}

/// Visits the events of these kinds that overlap `range`, track by track. Throws Cancelled.
template <typename Visit>
void forEachEventOfKinds(const Trace& trace, std::span<const EventKind> kinds, TimeRange range,
                         const std::stop_token& stop, Visit visit) {
    const auto filter = [&](const PlacedEvent& event) {
        if (includesKind(kinds, event.kind)) visit(event);
    };
    for (std::uint32_t number = 0; number < trace.tracks().size(); ++number) {
        const TrackId track{number};
        if (kinds.empty() ||
            std::ranges::any_of(kinds, [&](EventKind kind) { return trace.holds(track, kind); }))
            trace.forEachEvent(track, range, filter, stop);
    }
}

}  // namespace lanescope
