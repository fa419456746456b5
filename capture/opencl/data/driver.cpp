#include "capture/opencl/data/driver.h"

#include <algorithm>

#include "capture/opencl/query.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {

Driver driverOf(cl_context context) {
    const auto devices = queryList<cl_device_id>(real::clGetContextInfo, context, CL_CONTEXT_DEVICES);
    if (devices.empty()) return {};
    const auto platform = query<cl_platform_id>(real::clGetDeviceInfo, devices[0], CL_DEVICE_PLATFORM);
    if (!platform) return {};
    return {*platform,
            queryText(real::clGetPlatformInfo, *platform, CL_PLATFORM_NAME) == "Portable Computing Language",
            std::ranges::all_of(devices, [](cl_device_id device) {
                return queryText(real::clGetDeviceInfo, device, CL_DEVICE_VERSION) >= "OpenCL 1.2";
            })};
}

Driver driverOf(cl_program program) {
    const auto context = query<cl_context>(real::clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
    return context ? driverOf(*context) : Driver{};
}

}  // namespace lanescope::opencl::data
