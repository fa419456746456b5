#pragma once

#include "capture/opencl/data/kernel_table.h"

namespace lanescope::opencl::data {

/// Null if the kernel is not known.
const KernelObject* findKernel(cl_kernel kernel);
BuildPtr buildOf(cl_kernel kernel);

}  // namespace lanescope::opencl::data
