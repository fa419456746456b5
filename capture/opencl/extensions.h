#pragma once

// An extension's functions are found by address, and calls to them would go straight to the driver. So the
// program is given an entry of ours for each function and platform.

#include "capture/opencl/api.h"

namespace lanescope::opencl {

void* findExtension(const char* name);
void* findPlatformExtension(cl_platform_id platform, const char* name);

}  // namespace lanescope::opencl
