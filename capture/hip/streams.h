#pragma once

#include <cstdint>

#include "capture/guest/thread_cache.h"
#include "capture/hip/call.h"

namespace lanescope::hip {

/// Its handle is null for a device's default stream, and kPerThreadStream for a thread's own.
struct Stream : guest::Cached {
    std::uint32_t id = 0;
    Backlog backlog = Backlog::Shared;
    /// No other thread can ask a per-thread stream whether it is idle, so it can ask this event.
    mutable std::atomic<Handle> lastEvent = nullptr;

    bool isPerThread() const { return addressOf(handle) == kPerThreadStream; }
};

/// The stream that `handle` means in this call, to which that is about to give work. Null if it is invalid,
/// if the work goes into a graph and does not run, or if recording is off.
const Stream* streamForWork(Call& call, Handle handle);

/// The stream that `handle` means in this call, if any work has been recorded on it.
const Stream* knownStream(const Call& call, Handle handle);

/// Whether what the call gives to this stream goes into a graph.
bool isCapturing(const Call& call, Handle handle);

/// Call it after each piece of work, so that waitUntilIdle() sees that.
void noteWork(const Stream& stream);

/// Whether any stream of the process is being captured. Waiting for a device would then spoil the capture.
bool isAnyStreamCapturing();

/// Waits by polling, since a wait inside the runtime cannot be given up. False if the time ran out.
bool waitUntilIdle(Time limit);

/// Has the runtime report the work of streams that are idle. It holds back the records of work that was
/// followed only by an event.
void flushIdleStreams();

}  // namespace lanescope::hip
