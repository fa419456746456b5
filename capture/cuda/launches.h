#pragma once

#include "capture/cuda/kernels.h"

namespace lanescope::cuda {

/// How a kernel is to run, in a launch call or as a graph's node.
struct LaunchRequest {
    CUfunction function = nullptr;
    Dim3 grid;
    Dim3 block;
    std::uint32_t sharedBytes = 0;
    /// The arguments are in one of these two.
    void** arguments = nullptr;
    void** extra = nullptr;
    bool cooperative = false;
    /// All 0 if the launch names none.
    Dim3 cluster{0, 0, 0};

    /// From any of the driver's structures with such fields.
    template <class Shape>
    static LaunchRequest of(CUfunction function, const Shape& shape, void** arguments, void** extra) {
        return {function,
                {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                shape.sharedMemBytes,
                arguments,
                extra};
    }

    void apply(CUlaunchAttributeID attribute, const CUlaunchAttributeValue& value);
};

/// The most that writeLaunch() writes.
std::size_t launchSizeOf(const Kernel& kernel);

/// Completes `record`, and writes it and what follows it. Returns the arguments, with which that ends.
ByteView writeLaunch(std::byte* into, spool::LaunchRecord record, const Kernel& kernel,
                     const LaunchRequest& request);

void addLaunchHooks(DriverHooks& hooks);

}  // namespace lanescope::cuda
