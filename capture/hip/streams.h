#pragma once

#include <cstdint>

#include "capture/hip/call.h"
#include "capture/guest/thread_cache.h"

namespace lanescope::hip {

/// Its handle is null for a device's default stream, and kPerThreadStream for a thread's own.
struct Stream : guest::Cached {
    std::uint32_t id = 0;
    /// No other thread can ask a per-thread stream whether it is idle, so it can ask this event.
    mutable std::atomic<Handle> lastEvent = nullptr;

    bool isPerThread() const { return addressOf(handle) == kPerThreadStream; }
};

/// The stream that `handle` means in this call. Null if it is invalid, or if what is given to it goes into a
/// graph and does not run.
const Stream* streamForWork(const Call& call, Handle handle);

/// Call it after each piece of work, so that waitUntilIdle() sees that.
void noteWork(const Stream& stream);

/// Whether any stream of the process is being captured. Waiting for a device would then spoil the capture.
bool isAnyStreamCapturing();

/// Waits by polling, since a wait inside the runtime cannot be given up. False if the time ran out.
bool waitUntilIdle(Time limit);

/// The calling thread's. It does not start the runtime, nor touch its last error.
int currentDevice();

}  // namespace lanescope::hip
