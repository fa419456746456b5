#include "widgets/timeline/timeline_frame.h"

#include <algorithm>

#include "core/analysis/inventory.h"
#include "core/base/error.h"
#include "core/base/ordered_work.h"
#include "core/trace/running_call.h"

namespace lanescope {
namespace {

/// The start of the last call that did not return, or kMinTime.
Time lastHang(const Trace& trace) {
    Time start = kMinTime;
    for (const PlacedEvent& call : listUnfinished(trace, EventKind::Call))
        start = std::max(start, call.start);
    for (const Track& track : trace.tracks()) {
        if (const auto call = runningCallOf(track)) start = std::max(start, call->start);
    }
    return start;
}

}  // namespace

TimelineFrame::TimelineFrame(std::shared_ptr<const Trace> trace, const DerivedCounters& counters,
                             std::span<const TrackId> tracks, TimeRange view, int pixels,
                             const std::stop_token& stop)
    : m_trace(std::move(trace)) {
    // At a place that is not cached, each track has its own blocks to unpack.
    using Items = std::vector<DrawItem>;
    const auto read = [&](std::size_t index, Items& items) {
        if (stop.stop_requested()) throw Cancelled();
        const TrackId track = tracks[index];
        items = isDerived(track) ? counters.samples->drawList(amongCounters(track), view, pixels)
                                 : m_trace->drawList(track, view, pixels);
        std::ranges::stable_sort(items, {}, &DrawItem::row);
    };
    const auto keep = [&](std::size_t index, Items& items) {
        m_items[tracks[index]] = std::move(items);
        return true;
    };
    runInOrder<Items>(tracks.size(), [] { return std::make_unique<Items>(); }, read, keep);
}

std::span<const DrawItem> TimelineFrame::items(TrackId track, int row) const {
    const auto found = m_items.find(track);
    if (found == m_items.end()) return {};
    return std::ranges::equal_range(found->second, row, {},
                                    [](const DrawItem& item) -> int { return item.row; });
}

const DrawItem* TimelineFrame::itemAt(TrackId track, int row, Time time, Time tolerance) const {
    const DrawItem* nearest = nullptr;
    for (const DrawItem& item : items(track, row)) {
        const Time distance = std::max({item.start - time, time - item.end, Time{0}});
        if (distance > tolerance) continue;
        nearest = &item;
        tolerance = distance;
    }
    return nearest;
}

TimeRange deviceWorkRange(const Trace& trace) {
    TimeRange range{kMaxTime, kMinTime};
    for (std::size_t index = 0; index < trace.tracks().size(); ++index) {
        const auto track = static_cast<TrackId>(index);
        const std::uint64_t count = trace.eventCount(track);
        const auto holds = [&](EventKind kind) { return trace.holds(track, kind); };
        using enum EventKind;
        if (std::ranges::none_of(std::array{Kernel, Copy, Fill, Command}, holds)) continue;
        if (const auto first = trace.event({track, 0})) range.begin = std::min(range.begin, first->start);
        if (const auto last = trace.event({track, count - 1})) range.end = std::max(range.end, last->end);
    }
    if (range.begin >= range.end) return drawnSpan(trace);
    if (const Time hang = lastHang(trace); hang > range.begin) {
        const Time last = std::max(range.end, hang);
        range.end = last + std::min((last - range.begin) / 4, drawnSpan(trace).end - last);
    }
    if (trace.launchCount() == 0) return range;

    const Launch launch = trace.launch(0);
    const std::optional<PlacedEvent> kernel = trace.kernelEventOf(launch);
    if (!kernel || kernel->start >= range.end) return range;
    // What leads up to the first kernel stays in view, unless it would dwarf the rest.
    const Time rest = range.end - kernel->start;
    Time begin = kernel->start;
    for (const Time earlier : {range.begin, launch.callTime}) {
        if (kernel->start - earlier < rest / 2) begin = std::min(begin, earlier);
    }
    return {begin, range.end};
}

TimeRange drawnSpan(const Trace& trace) {
    constexpr Time kLeastRoom = 1'000'000;
    constexpr Time kMostRoom = 2'000'000'000;
    TimeRange span = trace.eventCount() > 0 ? trace.span() : TimeRange{kMaxTime, kMinTime};
    bool isOpenEnded = false;
    for (std::size_t index = 0; index < trace.tracks().size(); ++index) {
        const auto track = static_cast<TrackId>(index);
        const std::optional<RunningCall> call = runningCallOf(trace.track(track));
        const std::optional<Time> since = call ? call->start : trace.pausedSince(track);
        if (!since) continue;
        isOpenEnded = true;
        span = {std::min(span.begin, *since), std::max(span.end, *since)};
    }
    if (!isOpenEnded) return trace.span();
    // Such a pause or call has no length yet, so it gets enough to be seen.
    const Time room = std::clamp(span.length() / 4, kLeastRoom, kMostRoom);
    return {span.begin, std::min(span.end + room, kMaxTime)};
}

}  // namespace lanescope
