#pragma once

#include "capture/guest/scanner.h"
#include "capture/opencl/api.h"

namespace lanescope::opencl::data {

/// For the buffers of the queue's context. Null if they are better scanned on the host. Hold the gate.
guest::Scanner* scannerOf(cl_command_queue queue);

}  // namespace lanescope::opencl::data
