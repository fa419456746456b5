#pragma once

#include "capture/opencl/api.h"

namespace lanescope::opencl::data {

/// How drivers differ in building programs.
struct Driver {
    cl_platform_id platform = nullptr;
    bool isPocl = false;
    /// Its devices are of OpenCL 1.2 or later.
    bool hasArgumentInfo = false;
};

/// For a handle that is known to be valid.
Driver driverOf(cl_context context);
Driver driverOf(cl_program program);

}  // namespace lanescope::opencl::data
