#pragma once

#include "core/report/document.h"
#include "core/trace/trace.h"

namespace lanescope::report {

struct TimelineRoom {
    /// Events that are narrower than this share of the range are folded.
    int pixels = 0;
    std::uint32_t rows = 0;
    std::uint32_t rowsOfTrack = 0;
    std::size_t boxes = 0;
};

/// The tracks that say the most about `range`: devices, then the busiest threads with their markers. If
/// `focus` is given, its process comes first.
Timeline timelineOf(const Trace& trace, TimeRange range, TimelineRoom room,
                    std::optional<TrackId> focus = {});

}  // namespace lanescope::report
