#pragma once

#include "core/collectives/job.h"
#include "core/collectives/process_tracks.h"

namespace lanescope::collectives {

/// Where a rank was when its record ends.
struct LastWords {
    std::optional<EventId> call;
    std::string sentences;
};

LastWords lastWordsOf(const Trace& trace, const Job& job, std::uint32_t rank);

/// The main thread, and those that made collective calls, with the program's own markers on them. The others
/// are watchdogs and the library's helpers, which go on when the program hangs.
struct ProgramThreads {
    std::vector<TrackId> threads;
    std::vector<TrackId> markers;
};
ProgramThreads programThreadsOf(const Trace& trace, const Rank& rank);

}  // namespace lanescope::collectives
