#pragma once

// The capture that the records of all processes go to, and the running counts of what it holds.

#include <functional>
#include <string>

#include "core/lsc/trace_builder.h"

namespace lanescope::collector {

struct Counts {
    std::uint64_t lastCorrelation = 0;
    std::uint64_t processes = 0;
    std::uint64_t calls = 0;
    /// Those that the program's author wrote, whether or not they are excluded.
    std::uint64_t deliberateCalls = 0;
    std::uint64_t excludedCalls = 0;
    std::uint64_t kernels = 0;
    std::uint64_t copies = 0;
    std::uint64_t dumpedLaunches = 0;
    std::uint64_t skippedDumps = 0;
    std::uint64_t untimed = 0;
};

/// Causes of CaptureInfo::losses.
inline constexpr const char* kDropped = "dropped by a full spool";
inline constexpr const char* kUnreadable = "damaged in the spool";

class Sink {
public:
    explicit Sink(TraceBuilder& target) : builder(target) {}

    /// Keeps each sentence once, and only so many.
    void warn(const std::string& sentence);
    void lose(const char* cause, std::uint64_t count = 1);
    void noteTiming(TimingSource source);
    /// A kernel, a copy or a fill.
    void addDeviceWork(TrackId track, const Event& event);

    TraceBuilder& builder;
    Counts counts;
    /// As CollectorOptions::notify.
    std::function<void(const std::string&)> notify;
};

}  // namespace lanescope::collector
