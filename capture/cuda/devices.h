#pragma once

namespace lanescope::cuda {

/// Stores every device that the program can see. False if the driver has not started yet.
bool describeDevices();

}  // namespace lanescope::cuda
