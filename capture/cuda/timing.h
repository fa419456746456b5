#pragma once

// Sees that the times of finished work reach the spool soon, and before the process ends.
//
// They lie in device memory until CUPTI is told to fetch them, which takes some tens of microseconds. A
// thread does that many times a second. So does a call that has waited for the device, since a kill may be
// next, but only within a budget.

#include <cupti_result.h>

namespace lanescope::cuda {

/// Unless `atOnce`, the device is timed only from the first prepareTiming() on.
CUptiResult startTiming(bool atOnce);
/// Fetches what there is, and leaves CUPTI's activity records to another client.
void stopTiming();

/// Call it before each call that gives the device work. Timing costs more than all the rest, so it is turned
/// off once such calls have gone unrecorded for a while, and on again here.
void prepareTiming(bool recorded);

/// For the end of a call that has waited for the device.
void fetchTimesWithinBudget();
/// For before and after a context is destroyed.
void fetchTimes();

}  // namespace lanescope::cuda
