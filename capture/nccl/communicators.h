#pragma once

// The process's communicators. They are followed while recording is off too, so that each recorded call can
// say by itself which operation of which communicator it is.

#include <memory>

#include "capture/guest/thread_cache.h"
#include "capture/nccl/libraries.h"

namespace lanescope::nccl {

/// The library lets one thread at a time use a communicator, so its counts are atomic only to be well
/// defined.
struct Communicator : guest::Cached {
    using Count = std::atomic<std::uint64_t>;

    /// The same on all its ranks. 0 if its creation was not seen.
    std::uint64_t id = 0;

    /// The next three, and `device`, are set once this is.
    std::atomic<bool> isDescribed = false;
    std::int32_t rank = -1;
    std::int32_t size = 0;
    /// The receives from each peer, and then the sends to each.
    std::unique_ptr<Count[]> transfers;

    Count operations = 0;
    Count collectives = 0;
    Count splits = 0;
    Count shrinks = 0;
    /// The last group that had a call on it, and how many.
    Count group = 0;
    Count tasks = 0;
};

void addCommunicator(Handle handle, std::uint64_t id);
/// For one whose handle the library stores later: at the end of the group, or in the background.
void expectCommunicator(const Handle* place, std::uint64_t id);
/// Takes those in that have come.
void collectExpectedCommunicators();
void removeCommunicator(Handle handle);

/// Null for a null handle.
Communicator* findCommunicator(Handle handle);
/// The same, with its rank and size. It must be ready for use. Null also if the library does not know it.
Communicator* describeCommunicator(Library& library, Handle handle);

}  // namespace lanescope::nccl
