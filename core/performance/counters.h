#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

/// Counters that a trace implies but does not hold: each device's queue depth, and its memory in use.
struct DerivedCounters {
    /// It has nothing but their tracks, and lies in a temporary file.
    std::shared_ptr<const Trace> samples;
    /// For each of those, the track of the original under which it belongs.
    std::vector<TrackId> owners;
};

/// Reads every event. Throws Error or Cancelled.
DerivedCounters deriveCounters(const Trace& trace, const std::stop_token& stop = {});

}  // namespace lanescope
