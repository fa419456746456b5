#pragma once

// All that is worked out about a trace's speed. docs/analysis.md defines each figure.

#include <stop_token>
#include <vector>

#include "core/analysis/statistics.h"
#include "core/base/progress.h"
#include "core/performance/advice.h"
#include "core/performance/copy_bandwidth.h"
#include "core/performance/device_memory.h"
#include "core/performance/device_time.h"
#include "core/performance/gap_patterns.h"
#include "core/performance/kernel_shapes.h"
#include "core/performance/launch_latency.h"
#include "core/performance/range_times.h"

namespace lanescope {

struct DeviceAnalysis {
    TrackId device{};
    DeviceTime time;
    IdleTime idle;
    LaunchLatency latency;
    GapPatterns patterns;
    /// Its work in range: all, that without times, and the timed work that has no call.
    std::uint64_t workCount = 0;
    std::uint64_t untimed = 0;
    std::uint64_t uncalled = 0;
};

/// The times of devices are cut to the range. Elsewhere, what overlaps the range counts in full.
struct Analysis {
    /// What was asked for, within the trace's span.
    TimeRange range{0, 0};
    bool isWhole = true;
    /// The part of it from the first device work to the last.
    TimeRange active{0, 0};
    /// Those that have any work in the trace.
    std::vector<DeviceAnalysis> devices;
    /// Of device work and calls, the most time first.
    std::vector<NameStatistics> names;
    std::vector<CopyClass> copies;
    std::vector<DeviceMemory> memory;
    std::vector<RangeTime> ranges;
    std::vector<KernelShape> shapes;
    /// The dearest first.
    std::vector<Advice> advice;
    /// Sentences on what the trace lacks, and on what follows from that.
    std::vector<std::string> lacks;
};

/// It reads every event in range, on all cores and in bounded memory. Throws Cancelled, or Error if a
/// temporary file cannot be written or the launches are damaged. `listener` is called by one thread at a
/// time.
Analysis analyze(const Trace& trace, TimeRange range = {}, const std::stop_token& stop = {},
                 const Progress::Listener& listener = {});

}  // namespace lanescope
