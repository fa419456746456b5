#pragma once

// CUPTI calls back at the entry and the exit of each function of the runtime and of the driver, also where
// one calls the other. A thread's outermost is the program's call.

#include <cupti_result.h>

namespace lanescope::cuda {

CUptiResult subscribe();
/// Trivial queries get none.
void enableCallbacks();
void unsubscribe();

}  // namespace lanescope::cuda
