#pragma once

// A graph runs its kernels with no launch calls. So its nodes are stored when it is instantiated and whenever
// they change, also while recording is off, and a launch of it is one record.

#include "capture/cuda/driver_call.h"

namespace lanescope::cuda {

void addGraphHooks(DriverHooks& hooks);

/// Activity records name the copies that instantiation makes of the program's nodes.
void onGraphNodeCloned(const CUpti_GraphData& graph);
void onGraphNodeDestroyed(const CUpti_GraphData& graph);

}  // namespace lanescope::cuda
