#pragma once

// Streams are defined when they are first given work.

#include "capture/cuda/driver_call.h"

namespace lanescope::cuda {

/// The StreamRecord of the work that the call is about to submit. 0 if that is not to be stored: recording is
/// off, the stream is being captured into a graph, or it is no stream and the call will fail.
std::uint32_t streamForWork(const DriverCall& call, CUstream handle);

/// The StreamRecord for CUPTI's numbers; 0 if the program never gave that stream work.
std::uint32_t findStream(std::uint32_t device, std::uint32_t cuptiStream);

/// One StreamRecord for all the streams that the driver makes to run a device's graphs.
std::uint32_t graphStreamOf(std::uint32_t device);

void onStreamCreated(CUcontext context, CUstream handle);
void onStreamDestroyed(CUcontext context, CUstream handle);

}  // namespace lanescope::cuda
