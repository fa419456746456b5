#pragma once

// What recurs in one device's gaps. It is the evidence for advice.

#include <deque>
#include <map>
#include <optional>
#include <unordered_set>
#include <vector>

#include "core/performance/idle_time.h"

namespace lanescope {

struct GapPattern {
    std::uint64_t count = 0;
    /// The idle time that mending it would remove.
    Time cost = 0;
    /// The sum of the gaps, and of the work that followed each.
    Time idle = 0;
    Time work = 0;
    /// The cost by the call, or the kernel, that is to blame.
    std::map<StringId, Time> costByName;
    /// The dearest gap, or for tiny launches the emptiest stretch of them; and the work that ended its first
    /// gap.
    TimeRange example{0, 0};
    EventId exampleWork;
    Time exampleCost = kMinTime;
};

/// They count only from the device's first kernel to its last, since setting up is done once.
struct GapPatterns {
    GapPattern tinyLaunches;
    GapPattern synchronises;
    GapPattern allocations;
    /// The host's other delays.
    GapPattern lateHost;
    GapPattern heldBack;
    /// All idle time, but that in which a kernel's first launch was under way.
    Time steadyIdle = 0;
};

class GapPatternMeter {
public:
    /// All timed work in the order of time, each with the gap before it.
    void add(const TimedWork& work, const std::optional<Gap>& gap);
    GapPatterns finish() &&;

private:
    /// A gap, as one pattern counts it.
    struct Instance {
        GapPattern GapPatterns::* pattern;
        Time cost;
        Time idle;
        StringId name;
        TimeRange range;
        TimedWork work;
    };

    void sort(const TimedWork& work, const Gap& gap);
    void count(const Instance& instance);

    GapPatterns m_patterns;
    /// The kernels that have run. Some drivers compile one while its first launch is queued.
    std::unordered_set<StringId> m_kernels;
    /// The gaps since the last kernel, which count if another follows.
    std::vector<Instance> m_pending;
    Time m_pendingIdle = 0;
    /// The last tiny launches.
    std::deque<Instance> m_recent;
};

}  // namespace lanescope
