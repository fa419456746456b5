#pragma once

// What a launch needs of its kernel, and dumping.

#include "capture/guest/call.h"
#include "capture/opencl/api.h"
#include "core/base/bytes.h"

namespace lanescope::opencl::data {

struct KernelLaunch {
    /// Its KernelRecord, which has been stored. 0 if the handle names no kernel, or the spool is full.
    std::uint32_t id = 0;
    /// They last until the program next uses the kernel.
    ByteView arguments;
    /// The sum of its arguments in local memory.
    std::uint32_t localBytes = 0;
    bool matchesDumpPattern = false;
};

/// It takes no lock once the kernel has been launched.
KernelLaunch launchOf(cl_kernel kernel);

/// Changes one argument in a copy of KernelLaunch::arguments, as clSetKernelArg would.
void patchArgument(std::uint32_t id, Bytes& arguments, cl_uint index, size_t size, const void* value);

// These concern the launch that `call` stored last, and do nothing unless it is to be dumped.

void dumpBefore(guest::Call& call, cl_kernel kernel, cl_command_queue queue, cl_uint waitCount,
                const cl_event* waitList);
/// `event` is the launch's, or null.
void dumpAfter(const guest::Call& call, cl_event event);

}  // namespace lanescope::opencl::data
