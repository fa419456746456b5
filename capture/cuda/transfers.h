#pragma once

#include "capture/cuda/driver_call.h"

namespace lanescope::cuda {

/// For all of the driver's copies and fills.
void addTransferHooks(DriverHooks& hooks);

}  // namespace lanescope::cuda
