#include "core/analysis/relations.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"

namespace lanescope {
namespace {

constexpr std::size_t kMostRead = 100'000;
constexpr std::size_t kMostPoints = 1000;

/// The event that a point belongs to.
std::optional<PlacedEvent> eventAt(const Trace& trace, const FlowPoint& point) {
    if (point.bindsToNext) return trace.event({point.track, trace.countBefore(point.track, point.time)});
    std::optional<PlacedEvent> innermost;
    // Some tools put the point on the very end of its event.
    for (const Time time : {point.time, point.time - 1}) {
        if (!innermost)
            trace.forEachEvent(point.track, {time, time + 1},
                               [&](const PlacedEvent& event) { innermost = event; });
    }
    return innermost;
}

/// Those that may belong to the event.
std::vector<FlowPoint> pointsNear(const Trace& trace, const PlacedEvent& event) {
    const auto previous = trace.event({event.id.track, event.id.position - 1});
    std::vector<FlowPoint> points;
    std::stop_source enough;
    std::size_t read = 0;
    const auto keep = [&](const FlowPoint& point) {
        const bool isInPlace = point.bindsToNext ? point.time <= event.start : point.time >= event.start;
        if (point.track == event.id.track && isInPlace && points.size() < kMostPoints)
            points.push_back(point);
        if (++read == 10 * kMostRead || points.size() == kMostPoints) enough.request_stop();
    };
    try {
        trace.forEachFlowPoint({previous ? previous->start : kMinTime, event.end + 1}, keep,
                               enough.get_token());
    } catch (const Cancelled&) {
        return points;
    }
    return points;
}

}  // namespace

std::vector<PlacedEvent> enclosingEvents(const Trace& trace, const PlacedEvent& event) {
    std::vector<PlacedEvent> found;
    const auto keep = [&](const PlacedEvent& other) {
        const bool isOuter = other.id.track != event.id.track || other.id.position < event.id.position;
        if (isOuter && other.end >= event.end && other.duration() > 0 && !isDeviceWork(other.kind) &&
            other.kind != EventKind::Pause)
            found.push_back(other);
    };
    for (std::uint32_t number = 0; const Track& track : trace.tracks()) {
        const TrackId id{number++};
        if (id == event.id.track || (track.kind == TrackKind::Markers && track.parent == event.id.track))
            trace.forEachEvent(id, {event.start, event.start + 1}, keep);
    }
    std::ranges::reverse(found);
    std::ranges::stable_sort(found, {}, &Event::duration);
    return found;
}

std::vector<PlacedEvent> workWithin(const Trace& trace, const PlacedEvent& event) {
    std::vector<PlacedEvent> work;
    for (std::uint64_t step = 1; step <= kMostRead && work.size() < kMostRead; ++step) {
        const auto inner = trace.event({event.id.track, event.id.position + step});
        if (!inner || inner->start >= event.end) break;
        if (inner->end <= event.end) std::ranges::copy(trace.workOf(*inner), std::back_inserter(work));
    }
    return work;
}

std::vector<PlacedEvent> workOfCollective(const Trace& trace, const PlacedEvent& call) {
    std::vector<PlacedEvent> work = workWithin(trace, call);
    std::uint64_t depth = 0;
    for (std::uint64_t step = 1; work.empty() && step <= kMostRead; ++step) {
        const auto later = trace.event({call.id.track, call.id.position + step});
        if (!later) break;
        const std::string_view name = trace.text(later->name);
        if (name == "ncclGroupStart") ++depth;
        if (name != "ncclGroupEnd") continue;
        // Only the outermost of the groups around it launches anything.
        if (depth == 0) work = workWithin(trace, *later);
        if (depth > 0) --depth;
    }
    return work;
}

std::vector<FlowLink> flowsOf(const Trace& trace, const PlacedEvent& event) {
    using Step = FlowPoint::Step;
    std::vector<FlowLink> links;
    for (const FlowPoint& point : pointsNear(trace, event)) {
        if (const auto owner = eventAt(trace, point); !owner || owner->id != event.id) continue;
        std::optional<FlowPoint> last;
        trace.forEachPointOfFlow(point.id, [&](const FlowPoint& next) {
            const std::optional<FlowPoint> from = std::exchange(last, next);
            if (!from || from->step == Step::End || next.step == Step::Start ||
                (*from != point && next != point))
                return;
            const bool isOutgoing = *from == point;
            const auto other = eventAt(trace, isOutgoing ? next : *from);
            if (other && other->id != event.id && links.size() < kMostPoints)
                links.push_back({*other, isOutgoing, point.name});
        });
    }
    return links;
}

}  // namespace lanescope
