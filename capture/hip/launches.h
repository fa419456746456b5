#pragma once

#include "capture/hip/hooks.h"
#include "capture/hip/kernels.h"

namespace lanescope::hip {

/// Stores a launch, with its arguments unless `flags` has LaunchRecord::InGraph.
void storeLaunch(Call& call, const Kernel& kernel, const Stream& stream, const LaunchRequest& request,
                 std::uint32_t flags = 0);

}  // namespace lanescope::hip
