#pragma once

// Devices are numbered platform by platform, in the order in which the program finds some there. A sub-device
// takes the next number when it is first used.

#include <mutex>
#include <string>
#include <vector>

#include "capture/guest/call.h"
#include "capture/opencl/api.h"
#include "capture/opencl/device_clock.h"

namespace lanescope::opencl {

struct Device {
    std::int32_t ordinal = 0;
    std::string name;
    std::mutex clockMutex;
    DeviceClock clock;
};

/// Describes it to the collector at its first use. It is never destroyed.
Device& deviceOf(cl_device_id handle);

std::vector<cl_platform_id> allPlatforms();
std::vector<cl_device_id> devicesOf(cl_platform_id platform);

/// Describes the platform's devices, so that the capture also shows those that stay idle.
struct ListDevices {
    cl_platform_id platform;

    void after(guest::Call& call) const;
};

}  // namespace lanescope::opencl
