#pragma once

// How long work waited before it ran, and how much waited at once.

#include "core/analysis/duration_sample.h"
#include "core/analysis/series.h"
#include "core/performance/idle_time.h"

namespace lanescope {

struct LaunchLatency {
    /// From the start of its call to its own, for work that was called while the device had none.
    Spread onIdleDevice;
    /// The same for all work.
    Spread inQueue;
    /// From queued to submitted, from that to the start, and from that to the end, where the runtime tells.
    Spread queued;
    Spread submitted;
    Spread running;
    /// How much work had been called and had not started: at most, on average while the device was in use,
    /// and on average over time.
    std::uint64_t maxDepth = 0;
    double meanDepth = 0;
    Series depth;
    /// Work that starts before its call, which shows that the clocks disagree. It waited for no time here.
    std::uint64_t early = 0;
};

class LatencyMeter {
public:
    /// `plotted` is the part of `range` in which any device had work.
    LatencyMeter(TimeRange range, TimeRange plotted) : m_range(range) { m_latency.depth = Series(plotted); }

    /// In any order.
    void addPhases(const Work& work);

    // These two go together in the order of time, and only for timed work that has a call. A call comes
    // before its work.
    void addCall(Time time);
    void add(const TimedWork& work, bool wasIdleAtCall);

    LaunchLatency finish() &&;

private:
    static constexpr std::size_t kExactDurations = 1 << 16;

    void advanceTo(Time time);

    TimeRange m_range;
    LaunchLatency m_latency;
    DurationSample m_onIdleDevice{kExactDurations};
    DurationSample m_inQueue{kExactDurations};
    DurationSample m_queued{kExactDurations};
    DurationSample m_submitted{kExactDurations};
    DurationSample m_running{kExactDurations};
    std::uint64_t m_depth = 0;
    Time m_since = kMinTime;
    double m_waited = 0;
};

}  // namespace lanescope
