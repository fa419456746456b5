#pragma once

// Times device work with a pair of events around it, where there are no activity records.
//
// Events give only differences. One event of each device is the anchor, and is first taken to have happened
// when it was queued. No event can happen before it is queued, so each that seems to moves the anchor later.
// That places events on the host's clock to within the shortest launch latency, without ever waiting for the
// device.

#include "capture/hip/hooks.h"

namespace lanescope::hip {

/// Holds no event unless events are the source of times, and may be used now.
EventStart startEventTimer(const Stream& stream);
/// False if the work will get no time.
bool stopEventTimer(const EventStart& start, const Stream& stream, Correlation correlation, EventKind kind);
void cancelEventTimer(const EventStart& start, const Stream& stream);

/// Stores the times of all the work that has finished.
void collectEventTimes();

}  // namespace lanescope::hip
