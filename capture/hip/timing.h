#pragma once

// Chooses where device times come from, and sees that those of finished work arrive before the process ends.

#include <cstdint>

#include "core/trace/capture_info.h"

namespace lanescope::hip {

/// Does nothing until the runtime is loaded, and nothing again once it has chosen. It does not start the
/// runtime.
void startTiming();
void restartTimingInChild();

TimingSource timingSource();

/// For when activity records turn out to be of no use.
void giveUpActivityRecords();

/// Call it when the program has waited for the device. If kernels have finished and the runtime has never
/// given a record, it gives activity records up.
void checkThatRecordsCome();

/// Count the Activity records that are due and that have come.
void noteSubmitted(std::uint32_t count, bool hasKernel = false);
void noteDelivered();

}  // namespace lanescope::hip
