#pragma once

// The timeline shows derived counters among the trace's own tracks, under ids that no trace has.

#include "core/performance/counters.h"

namespace lanescope {

inline constexpr std::uint32_t kFirstDerivedTrack = 0x8000'0000;

constexpr bool isDerived(TrackId track) {
    return toNumber(track) >= kFirstDerivedTrack;
}

/// Its id among DerivedCounters::samples.
constexpr TrackId amongCounters(TrackId track) {
    return TrackId{toNumber(track) - kFirstDerivedTrack};
}

inline const Track& shownTrack(const Trace& trace, const DerivedCounters& counters, TrackId track) {
    return isDerived(track) && counters.samples ? counters.samples->track(amongCounters(track))
                                                : trace.track(track);
}

}  // namespace lanescope
