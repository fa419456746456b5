// How much of a rank's communication is hidden behind its other kernels.

#include <algorithm>
#include <map>

#include "core/collectives/study_parts.h"
#include "core/performance/name_meanings.h"

namespace lanescope::collectives {
namespace {

/// Sorts them, and joins those that touch. Returns their length.
Time unite(std::vector<TimeRange>& ranges) {
    if (!std::ranges::is_sorted(ranges, {}, &TimeRange::begin))
        std::ranges::sort(ranges, {}, &TimeRange::begin);
    std::size_t kept = 0;
    for (const TimeRange range : ranges) {
        if (kept > 0 && range.begin <= ranges[kept - 1].end) {
            ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
        } else {
            ranges[kept++] = range;
        }
    }
    ranges.resize(kept);
    Time length = 0;
    for (const TimeRange range : ranges) length += range.length();
    return length;
}

}  // namespace

void measureOverlap(const Trace& trace, const Job& job, const ProcessTracks& process, std::uint32_t rank,
                    Study& study, const std::stop_token& stop) {
    const Rank& it = job.ranks[rank];
    std::vector<TimeRange> communicating;
    for (const Call& call : it.calls) {
        if (!call.hasKernelTimes() ||
            (call.operation != kNone && !study.operations[call.operation].isInRange))
            continue;
        // Back on the trace's own clock.
        const Time shift = job.clocks[it.clock].fit.offsetAt(call.start);
        communicating.push_back({call.start - shift, call.end - shift});
    }
    study.ranks[rank].communicating = unite(communicating);
    if (communicating.empty()) return;

    std::unordered_map<StringId, bool> computes;
    std::vector<TimeRange> overlaps;
    for (const TrackId stream : process.streamsOf(it.device)) {
        const auto add = [&](const PlacedEvent& event) {
            if (event.kind != EventKind::Kernel) return;
            const auto [known, isNew] = computes.try_emplace(event.name);
            if (isNew) known->second = classOfWork(event.kind, trace.text(event.name)) == WorkClass::Compute;
            if (!known->second) return;
            for (auto range = std::ranges::upper_bound(communicating, event.start, {}, &TimeRange::end);
                 range != communicating.end() && range->begin < event.end; ++range)
                overlaps.push_back(range->clippedTo({event.start, event.end}));
        };
        trace.forEachEvent(stream, {communicating.front().begin, communicating.back().end}, add, stop);
    }
    study.ranks[rank].overlapped = unite(overlaps);
}

}  // namespace lanescope::collectives
