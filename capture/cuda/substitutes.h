#pragma once

// Runs the code of `record --code` in place of a kernel. That code has device variables of its own, so those
// that it shares by name with the program's are copied over before each launch, and back after it.

#include "capture/cuda/driver_call.h"

namespace lanescope::cuda {

/// At a launch's entry. It changes `function` if --code names it.
void substitute(const DriverCall& call, CUfunction& function, unsigned sharedBytes, CUstream stream);
/// At its exit.
void returnVariables();

/// For the calls that give a graph's node its kernel.
void addSubstituteHooks(DriverHooks& hooks);

}  // namespace lanescope::cuda
