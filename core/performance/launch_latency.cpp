#include "core/performance/launch_latency.h"

namespace lanescope {

void LatencyMeter::addPhases(const Work& work) {
    if (work.queued == kNoTime || work.submitted == kNoTime) return;
    m_queued.add(std::max<Time>(work.submitted - work.queued, 0));
    m_submitted.add(std::max<Time>(work.event.start - work.submitted, 0));
    m_running.add(work.event.duration());
}

void LatencyMeter::advanceTo(Time time) {
    const TimeRange held{std::exchange(m_since, time), time};
    if (m_depth == 0 || held.clippedTo(m_range).length() == 0) return;
    m_latency.maxDepth = std::max(m_latency.maxDepth, m_depth);
    m_latency.depth.cover(held, static_cast<double>(m_depth));
    m_waited +=
        static_cast<double>(held.clippedTo(m_latency.depth.range()).length()) * static_cast<double>(m_depth);
}

void LatencyMeter::addCall(Time time) {
    advanceTo(time);
    ++m_depth;
}

void LatencyMeter::add(const TimedWork& work, bool wasIdleAtCall) {
    advanceTo(work.start);
    if (m_range.overlaps(work.start, work.end)) {
        const Time waited = std::max<Time>(work.start - work.callStart, 0);
        m_inQueue.add(waited);
        if (wasIdleAtCall) m_onIdleDevice.add(waited);
        if (work.start < work.callStart) ++m_latency.early;
    }
    --m_depth;
}

LaunchLatency LatencyMeter::finish() && {
    m_latency.onIdleDevice = m_onIdleDevice.spread();
    m_latency.inQueue = m_inQueue.spread();
    m_latency.queued = m_queued.spread();
    m_latency.submitted = m_submitted.spread();
    m_latency.running = m_running.spread();
    m_latency.meanDepth = shareOf(m_waited, m_latency.depth.range().length());
    return std::move(m_latency);
}

}  // namespace lanescope
