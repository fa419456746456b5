#pragma once

#include "capture/hip/hooks.h"
#include "capture/hip/kernels.h"

namespace lanescope::hip {

/// Nothing if they are unknown.
std::optional<Bytes> argumentsOf(const Kernel& kernel, const LaunchRequest& request);

/// Stores a graph's kernel with its arguments, for the launches of the graph that follow.
void storeGraphKernel(const spool::GraphNodeRecord& node, const Kernel& kernel, const LaunchRequest& request);

}  // namespace lanescope::hip
