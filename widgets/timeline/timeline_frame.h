#pragma once

// What the timeline reads from a trace. All of it may touch the disk, so it runs in the background.

#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "widgets/timeline/derived_tracks.h"

namespace lanescope {

/// The draw lists of the tracks in view. Items hold times, not pixels, so the last frame can be painted at a
/// newer zoom while the next is being read.
class TimelineFrame {
public:
    TimelineFrame() = default;
    /// Throws Cancelled.
    TimelineFrame(std::shared_ptr<const Trace> trace, const DerivedCounters& counters,
                  std::span<const TrackId> tracks, TimeRange view, int pixels, const std::stop_token& stop);

    /// The snapshot that the items' positions are of. Null before the first frame.
    const std::shared_ptr<const Trace>& trace() const { return m_trace; }

    /// By start.
    std::span<const DrawItem> items(TrackId track, int row) const;

    /// The item at `time`, or else the nearest within `tolerance`. Null if there is none.
    const DrawItem* itemAt(TrackId track, int row, Time time, Time tolerance) const;

private:
    std::shared_ptr<const Trace> m_trace;
    /// By row, then by start.
    std::map<TrackId, std::vector<DrawItem>> m_items;
};

/// From the first kernel to the end of device work, since starting the runtime often takes far longer than
/// that. It reaches on to a call that did not return. The whole span if there is no device work.
TimeRange deviceWorkRange(const Trace& trace);

/// The span of the events, and of the pauses and calls that have not ended. It reads nothing from the disk.
TimeRange drawnSpan(const Trace& trace);

}  // namespace lanescope
