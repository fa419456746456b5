#pragma once

#include <functional>
#include <map>

#include "core/base/progress.h"
#include "core/trace/trace.h"

namespace lanescope {

/// What belongs to a range of a trace. An event that overlaps the range belongs to it whole. The trace must
/// outlive this. Visits throw Error or Cancelled.
class Excerpt {
public:
    Excerpt(const Trace& trace, TimeRange range, Progress progress);

    const Trace& trace() const { return m_trace; }
    TimeRange range() const { return m_range; }
    const std::stop_token& stop() const { return m_progress.stop(); }
    bool isWhole() const { return m_range == TimeRange{}; }

    /// Progress counts one pass over all tracks, unless it is told otherwise.
    void expectPasses(std::uint64_t passes) { m_eventCount *= passes; }

    /// A counter's begin with the value that it had at the start of the range.
    void forEachEvent(TrackId track, const Trace::ValuesVisitor& visit);
    /// It is fastest for one track's kernels in order.
    std::optional<Launch> launchOf(const Event& kernel);
    /// Those whose device record never came.
    void forEachLaunchWithoutEvent(const std::function<void(const Launch&)>& visit) const;
    /// Those that were held at some time within the range.
    void forEachAllocation(const std::function<void(const AllocationLifetime&)>& visit) const;

private:
    const Trace& m_trace;
    TimeRange m_range;
    Progress m_progress;
    std::uint64_t m_eventCount = 0;
    std::uint64_t m_visited = 0;
    std::uint64_t m_nextLaunch = 0;
    /// The launches of the last call that was searched for, by part.
    std::uint64_t m_correlation = 0;
    std::map<std::uint32_t, std::uint64_t> m_launchOfPart;
};

}  // namespace lanescope
