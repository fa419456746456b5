#pragma once

// Runs the code of `record --code` in place of a kernel. That code has device variables of its own, so those
// that it shares by name with the program's are copied over before each launch, and back after it.

#include "capture/hip/hooks.h"

namespace lanescope::hip {

/// Changes the kernel in the request and in the call's parameter. Returns something if returnVariables() is
/// due.
const Replacement* substitute(Call& call, LaunchRequest& request, Handle& function);
void returnVariables(const Replacement& replacement, Handle stream);

}  // namespace lanescope::hip
