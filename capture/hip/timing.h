#pragma once

// Chooses where device times come from, and sees that those of finished work arrive before the process ends.

#include <cstdint>

#include "capture/hip/backlog.h"
#include "core/trace/capture_info.h"

namespace lanescope::hip {

/// Does nothing until the runtime is loaded, and nothing again once it has chosen. It does not start the
/// runtime.
void startTiming();
void restartTimingInChild();

TimingSource timingSource();

/// For when activity records turn out to be of no use.
void giveUpActivityRecords();

/// Counts Activity records as due.
void noteSubmitted(Backlog backlog, std::uint32_t count, bool hasKernel = false);

}  // namespace lanescope::hip
