#pragma once

// What a trace says of its processes and devices, and of what they left unfinished.

#include <optional>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

struct ProcessFacts {
    TrackId track{};
    /// By the name of the library, and of the environment variable.
    Properties versions;
    Properties variables;
};

struct DeviceFacts {
    TrackId track{};
    /// Whether any work lies on it or its streams.
    bool used = false;
    std::string api;
    /// These two are empty if unknown.
    std::string pciAddress;
    std::string driverVersion;
};

struct PauseSpan {
    TrackId process{};
    Time start = 0;
    /// Absent if it goes on in an unfinished capture.
    std::optional<Time> end;
};

std::vector<ProcessFacts> listProcesses(const Trace& trace);
std::vector<DeviceFacts> listDevices(const Trace& trace);
/// The first `limit` of the times when recording was off, process by process.
std::vector<PauseSpan> listPauses(const Trace& trace, std::size_t limit);
/// The calls or the marker ranges that were still open when their process ended. It reads only the end of
/// each track.
std::vector<PlacedEvent> listUnfinished(const Trace& trace, EventKind kind);

}  // namespace lanescope
