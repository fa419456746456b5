#pragma once

#include <string>

namespace lanescope::hip {

/// The calling thread's. It does not start the runtime, nor touch its last error.
int currentDevice();

/// Stores the runtime's versions, and every device that the program can see, unless that is done. It would
/// start the runtime, so call it only where the program's own call does that.
void describeDevices();
void forgetDevicesInChild();

/// Such as 60342134 for 6.3.42134. This too would start the runtime.
int runtimeVersion();

/// Such as "gfx90a:sramecc+:xnack-".
std::string targetOf(int device);

}  // namespace lanescope::hip
