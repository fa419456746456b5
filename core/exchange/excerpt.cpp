#include "core/exchange/excerpt.h"

#include <utility>

namespace lanescope {

Excerpt::Excerpt(const Trace& trace, TimeRange range, Progress progress)
    : m_trace(trace), m_range(range), m_progress(std::move(progress)) {
    for (std::uint32_t id = 0; id < trace.tracks().size(); ++id)
        m_eventCount +=
            trace.countBefore(TrackId{id}, range.end) - trace.countBefore(TrackId{id}, range.begin);
}

void Excerpt::forEachEvent(TrackId track, const Trace::ValuesVisitor& visit) {
    constexpr std::uint64_t kEventsPerReport = 1 << 14;
    const std::uint64_t before =
        m_trace.holds(track, EventKind::Sample) ? m_trace.countBefore(track, m_range.begin) : 0;
    if (auto last = before > 0 ? m_trace.event({track, before - 1}) : std::nullopt;
        last && last->kind == EventKind::Sample) {
        last->start = last->end = m_range.begin;
        if (m_trace.countBefore(track, m_range.begin + 1) == before) visit(*last, {});
    }
    const auto count = [&](const PlacedEvent& event, std::span<const Value> values) {
        if (m_visited++ % kEventsPerReport == 0) m_progress.reach(m_visited, m_eventCount);
        visit(event, values);
    };
    m_trace.forEachEventWithValues(track, m_range, count, m_progress.stop());
}

std::optional<Launch> Excerpt::launchOf(const Event& kernel) {
    const std::uint64_t count = m_trace.launchCount();
    const auto take = [&](std::uint64_t number) -> std::optional<Launch> {
        if (number >= count) return std::nullopt;
        Launch launch = m_trace.launch(number);
        if (launch.correlation != kernel.correlation || launch.part != kernel.part) return std::nullopt;
        m_nextLaunch = number + 1;
        return launch;
    };
    if (auto next = take(m_nextLaunch)) return next;
    // A search goes through all launches of the call, and a graph has thousands.
    if (std::exchange(m_correlation, kernel.correlation) != kernel.correlation) {
        m_launchOfPart.clear();
        const auto first = m_trace.launchOf({.correlation = kernel.correlation, .kind = EventKind::Call});
        for (std::uint64_t number = first.value_or(count); number < count; ++number) {
            const Launch launch = m_trace.launch(number);
            if (launch.correlation != kernel.correlation) break;
            m_launchOfPart.try_emplace(launch.part, number);
        }
    }
    const auto known = m_launchOfPart.find(kernel.part);
    return take(known != m_launchOfPart.end() ? known->second : m_trace.launchOf(kernel).value_or(count));
}

void Excerpt::forEachLaunchWithoutEvent(const std::function<void(const Launch&)>& visit) const {
    const auto isUntimedKernel = [](const NameTotals& name) {
        return name.kind == EventKind::Kernel && name.untimed > 0;
    };
    if (std::ranges::none_of(m_trace.totals().byName, isUntimedKernel)) return;
    const auto filter = [&](const Launch& launch) {
        if (!m_trace.kernelEventOf(launch)) visit(launch);
    };
    m_trace.forEachLaunch(m_range, filter, m_progress.stop());
}

void Excerpt::forEachAllocation(const std::function<void(const AllocationLifetime&)>& visit) const {
    const auto filter = [&](const AllocationLifetime& lifetime) {
        if (m_range.overlaps(lifetime.allocated, lifetime.freed.value_or(kMaxTime))) visit(lifetime);
    };
    m_trace.forEachAllocation(filter, m_progress.stop());
}

}  // namespace lanescope
