#pragma once

#include "capture/guest/scanner.h"

namespace lanescope::hip {

/// Null if the region is not that device's own memory, or the kernel cannot be built. Hold the gate.
guest::Scanner* scannerFor(const spool::DumpedRegion& region, int device);
/// For a device whose memory a reset has freed.
void forgetScanner(int device);

}  // namespace lanescope::hip
