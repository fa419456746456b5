#pragma once

// Kernels that write down which of them ran and when, so that a test can hold a capture against the truth.

#include <hip/hip_runtime.h>

struct Log {
    static constexpr int kCapacity = 1024;

    int count;
    struct {
        int tag;
        /// The emulated GPU's real-time counter is the host's clock.
        unsigned long long time;
    } entries[kCapacity];
};

__device__ inline void note(Log* log, int tag) {
    log->entries[atomicAdd(&log->count, 1)] = {tag, __builtin_amdgcn_s_memrealtime()};
}
