#pragma once

// Kernels are defined at their first launch, with what the driver says of them.

#include "capture/cuda/driver_call.h"
#include "capture/guest/thread_cache.h"

namespace lanescope::cuda {

/// `handle` is a CUfunction or a CUkernel, and `device` holds the number of the context.
struct Kernel : guest::Cached {
    struct Slot {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
    };

    std::uint32_t id = 0;
    std::string mangledName;
    bool matchesDumpPattern = false;
    /// Whether `slots` lists its parameters.
    bool hasLayout = false;
    std::vector<Slot> slots;
    std::uint32_t argumentBytes = 0;
    /// The one that it was compiled for; all 0 if none.
    Dim3 cluster{0, 0, 0};
    /// Null for a CUkernel.
    CUmodule module = nullptr;
};

/// Null if the handle names no kernel, and its launch will fail.
const Kernel* kernelFor(const DriverCall& call, CUfunction handle);

/// A KernelRecord of that name, for an activity record that no call may have announced.
std::uint32_t kernelNamed(std::string_view mangledName);

/// These notice when handles may come to name other kernels.
void addKernelHooks(DriverHooks& hooks);
void forgetKernels();

}  // namespace lanescope::cuda
