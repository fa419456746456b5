#pragma once

// What the calls that launch kernels need to know of them.

#include "capture/guest/call.h"
#include "capture/opencl/api.h"
#include "core/base/bytes.h"

namespace lanescope::opencl::data {

struct KernelLaunch {
    /// Of a KernelRecord that has been stored. 0 if the kernel is invalid.
    std::uint32_t id = 0;
    ByteView arguments;
    bool hasArguments = false;
    std::uint32_t localBytes = 0;
};

KernelLaunch launchOf(cl_kernel kernel);

/// Changes one of `arguments`, a copy of those of a launch of this kernel, as clSetKernelArg would have.
void patchArgument(std::uint32_t kernel, Bytes& arguments, cl_uint index, size_t size, const void* value);

// These are for a launch that holds the gate. `event` is null if it has none.
void dumpBefore(guest::Call& call, cl_kernel kernel, cl_command_queue queue, cl_uint waitCount,
                const cl_event* waitList);
void dumpAfter(guest::Call& call, cl_event event);
void cancelDump(guest::Call& call);

}  // namespace lanescope::opencl::data
