#pragma once

// Finds out whether OpenCL and CUDA can be recorded here, by recording a few calls to each.

#include "capture/doctor/doctor.h"

namespace lanescope {

Check checkOpenCl(const Installation& installation);
Check checkCuda(const Installation& installation);

}  // namespace lanescope
