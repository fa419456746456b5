#pragma once

// What a program's calls, other than launches, did to memory. It is read from their names and arguments.

#include <stop_token>

#include "core/trace/trace.h"

namespace lanescope {

struct MemoryPlace {
    /// A pointer or a handle. 0 for none.
    std::uint64_t address = 0;
    std::uint64_t offset = 0;
    /// Absent if it may be all of the allocation.
    std::optional<std::uint64_t> size;
    /// The call says that it is not the host's.
    bool isOnDevice = false;
};

struct MemoryTransfer {
    Time time = 0;
    EventId call;
    TrackId process{};
    MemoryPlace written;
    MemoryPlace read;
    /// What it frees.
    MemoryPlace freed;
    /// It may have written anywhere, as a graph's copies or a copy whose places are in a struct do.
    bool writesUnknown = false;
    bool failed = false;
};

/// By time. Throws Cancelled.
std::vector<MemoryTransfer> listTransfers(const Trace& trace, const std::stop_token& stop = {});

/// The track that stands for a track's process.
inline TrackId processOf(const Trace& trace, TrackId track) {
    return trace.ancestor(track, TrackKind::Process).value_or(track);
}

}  // namespace lanescope
