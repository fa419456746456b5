#pragma once

// ROCm 6.3 often reports a batch of graph kernels with times that are off by one. The runtime fetches
// the time of the barrier that closes the batch ahead of its turn, and lists it as a kernel's if the
// barrier's signal has ever served a kernel. Each later kernel then gets the time of the one before it, and
// the last time is dropped. So the recorder watches the fetches, which are made on the thread that reports
// the batch.

#include "capture/hip/runtime_record.h"

namespace lanescope::hip {

/// hsa_amd_profiling_dispatch_time_t
struct DispatchTime {
    std::uint64_t start = 0;
    std::uint64_t end = 0;

    bool operator==(const DispatchTime&) const = default;
};

void noteFetched(DispatchTime time);

/// Gives `store` each record of a batch with its kernel's true times, if need be only at the next call.
void mendBatchTimes(RuntimeRecord record, void (*store)(const RuntimeRecord&));

}  // namespace lanescope::hip
