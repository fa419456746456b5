#pragma once

#include <cuda.h>

#include "capture/guest/scanner.h"

namespace lanescope::cuda::data {

/// Null if the region is not the context's own memory, or the kernel cannot be loaded. The context must be
/// the current one. Hold the gate.
guest::Scanner* scannerFor(const spool::DumpedRegion& region, CUcontext context);

}  // namespace lanescope::cuda::data
