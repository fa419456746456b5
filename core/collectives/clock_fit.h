#pragma once

// How far two clocks are apart, from collectives that ran on both.
//
// No rank can finish a synchronising collective before all have begun it. So each one bounds the offset from
// both sides, whatever the network does, and the ranks' ends, which come nearly together, estimate it.

#include <vector>

#include "core/trace/event.h"

namespace lanescope::collectives {

/// One collective on the ranks of one clock: from the last start to the first end.
using Presence = TimeRange;

struct ClockSample {
    Presence reference;
    Presence other;
};

struct ClockFit {
    /// To add to the other clock, at its time `origin`.
    Time offset = 0;
    Time origin = 0;
    /// How much faster the reference runs: 1e-6 is a microsecond each second.
    double drift = 0;
    Time uncertainty = 0;

    Time offsetAt(Time time) const;
};

/// There must be a sample. With `prefersNone`, clocks that may be equal are left so.
ClockFit fitClock(std::vector<ClockSample> samples, bool prefersNone);

}  // namespace lanescope::collectives
