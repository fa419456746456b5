#pragma once

#include <map>

#include "capture/opencl/api.h"
#include "capture/opencl/data/arguments.h"

namespace lanescope::opencl::data {

/// One kernel function of one build. Its objects share it, since libraries make one for every launch.
struct KernelDefinition {
    std::string name;
    /// As the driver describes them, without their places.
    std::vector<KernelParameter> parameters;
    bool matchesDumpPattern = false;

    // registryMutex() guards the rest.

    /// The KernelRecord of each layout that has been launched.
    std::map<Arguments::Layout, std::uint32_t> ids;
    /// What a new object starts with: the layout that was launched last.
    Arguments::Layout usualLayout;
};

KernelDefinition describeKernel(cl_kernel kernel, std::string name);

/// Stores a KernelRecord and returns its id, or 0 if it was dropped.
std::uint32_t storeKernel(cl_kernel kernel, const KernelDefinition& definition, const Arguments& arguments,
                          std::uint32_t program);

}  // namespace lanescope::opencl::data
