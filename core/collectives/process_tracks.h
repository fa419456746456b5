#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope::collectives {

/// The tracks of one process that hold events.
struct ProcessTracks {
    struct Stream {
        TrackId track{};
        std::int32_t device = 0;
    };

    TrackId process{};
    /// Those with calls or operators.
    std::vector<TrackId> threads;
    /// The markers of its threads.
    std::vector<TrackId> markers;
    std::vector<Stream> streams;

    /// All of them, if it has no such device.
    std::vector<TrackId> streamsOf(std::int32_t device) const;
};

std::vector<ProcessTracks> tracksByProcess(const Trace& trace);

/// A property of the process, or else of its capture. Empty if neither has it.
std::string_view propertyOf(const Trace& trace, TrackId process, const char* key);
/// Empty if it is not known.
std::string_view hostOf(const Trace& trace, TrackId process);

}  // namespace lanescope::collectives
