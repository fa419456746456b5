#include "core/performance/host_walk.h"

#include <algorithm>
#include <map>

#include "core/base/error.h"

namespace lanescope {
namespace {

/// Bounds the work for each event, where ranges that never end pile up.
constexpr std::size_t kMostOpenRanges = 256;

/// Gives a track's events in order, one at a time.
class Cursor {
public:
    /// A track that is `borrowed` is counted in another walk.
    Cursor(const Trace& trace, TrackId track, TimeRange range, bool borrowed)
        : m_trace(&trace),
          m_next{track, trace.countBefore(track, range.begin)},
          m_end(trace.countBefore(track, range.end)),
          m_borrowed(borrowed) {
        trace.forEachEvent(track, {range.begin, range.begin + 1}, [&](const PlacedEvent& event) {
            if (event.start < range.begin) m_events.push_back(event);
        });
        refill();
    }

    bool isBorrowed() const { return m_borrowed; }
    bool hasEvent() const { return m_index < m_events.size(); }
    const PlacedEvent& event() const { return m_events[m_index]; }
    void advance() {
        ++m_index;
        refill();
    }

private:
    void refill() {
        constexpr std::uint64_t kEventsAtOnce = 1024;
        while (!hasEvent() && m_next.position < m_end) {
            const std::uint64_t count = std::min(kEventsAtOnce, m_end - m_next.position);
            m_events = m_trace->eventsFrom(m_next, count);
            m_next.position += count;
            m_index = 0;
        }
    }

    const Trace* m_trace;
    EventId m_next;
    std::uint64_t m_end;
    bool m_borrowed;
    std::vector<PlacedEvent> m_events;
    std::size_t m_index = 0;
};

/// The ranges that are open, the outermost first. They need not nest.
class OpenRanges {
public:
    explicit OpenRanges(RangeMeter& meter) : m_meter(meter) {}

    RangeContext at(Time time) {
        const auto hasEnded = [time](const Open& open) { return open.range.end <= time; };
        auto first = static_cast<std::size_t>(std::ranges::find_if(m_open, hasEnded) - m_open.begin());
        if (first < m_open.size()) std::erase_if(m_open, hasEnded);
        for (; first < m_open.size(); ++first)
            m_open[first].context = m_meter.enter(contextOfFirst(first), m_open[first].range);
        return contextOfFirst(m_open.size());
    }

    void open(const Event& range) {
        if (m_open.size() < kMostOpenRanges)
            m_open.push_back({range, m_meter.enter(contextOfFirst(m_open.size()), range)});
    }

private:
    struct Open {
        Event range;
        RangeContext context;
    };

    RangeContext contextOfFirst(std::size_t count) const {
        return count == 0 ? RangeContext::None : m_open[count - 1].context;
    }

    RangeMeter& m_meter;
    std::vector<Open> m_open;
};

/// A range comes before a call that starts with it, and a longer range before a shorter.
bool comesLater(const Cursor* a, const Cursor* b) {
    const auto order = [](const Event& event) {
        return std::tuple(event.start, -event.end, event.kind == EventKind::Call);
    };
    return order(a->event()) > order(b->event());
}

void walk(std::vector<Cursor>& cursors, TimeRange counted, RangeMeter& ranges, const HostVisitor& visit,
          const std::stop_token& stop) {
    std::vector<Cursor*> heap;
    for (Cursor& cursor : cursors) {
        if (cursor.hasEvent()) heap.push_back(&cursor);
    }
    std::ranges::make_heap(heap, comesLater);
    OpenRanges open(ranges);
    while (!heap.empty()) {
        if (stop.stop_requested()) throw Cancelled();
        std::ranges::pop_heap(heap, comesLater);
        Cursor& cursor = *heap.back();
        const PlacedEvent& event = cursor.event();
        if (event.kind == EventKind::Marker || event.kind == EventKind::Operator) {
            const RangeContext outer = open.at(event.start);
            if (!cursor.isBorrowed() && counted.overlaps(event.start, event.end))
                ranges.addRange(outer, event, event.id);
            if (event.duration() > 0) open.open(event);
        } else if (!cursor.isBorrowed() &&
                   (event.kind == EventKind::Call || event.kind == EventKind::Pause)) {
            visit(event, open.at(event.start));
        }
        cursor.advance();
        cursor.hasEvent() ? void(std::ranges::push_heap(heap, comesLater)) : heap.pop_back();
    }
}

}  // namespace

void walkHost(const Trace& trace, TimeRange read, TimeRange counted, RangeMeter& ranges,
              const HostVisitor& visit, const std::stop_token& stop) {
    // For each thread or process, its own track and those of its markers.
    std::map<TrackId, std::vector<TrackId>> groups;
    std::map<TrackId, TrackId> mainThreads;
    for (std::uint32_t number = 0; const Track& track : trace.tracks()) {
        const TrackId id{number++};
        if (track.kind == TrackKind::Thread && track.parent &&
            trace.track(*track.parent).number == track.number)
            mainThreads.emplace(*track.parent, id);
        const auto holds = [&](EventKind kind) { return trace.holds(id, kind); };
        using enum EventKind;
        // A marker on a stream repeats one of the host.
        if (std::ranges::none_of(std::array{Call, Operator, Marker, Pause}, holds) ||
            trace.ancestor(id, TrackKind::Device))
            continue;
        groups[track.kind == TrackKind::Markers ? track.parent.value_or(id) : id].push_back(id);
    }
    for (const auto& [owner, tracks] : groups) {
        std::vector<Cursor> cursors;
        for (const TrackId track : tracks) cursors.emplace_back(trace, track, read, false);
        const auto borrowFrom = [&, self = owner](TrackId lender) {
            const auto group = groups.find(lender);
            const auto first = trace.event({self, 0});
            const auto last = trace.event({self, trace.eventCount(self) - 1});
            if (lender == self || group == groups.end() || !first || !last) return;
            for (const TrackId track : group->second) {
                if (track != lender)
                    cursors.emplace_back(trace, track, read.clippedTo({first->start, last->start + 1}), true);
            }
        };
        const std::optional<TrackId> process = trace.ancestor(owner, TrackKind::Process);
        if (process && trace.holds(owner, EventKind::Call)) {
            borrowFrom(*process);
            if (mainThreads.contains(*process) && trace.holds(owner, EventKind::Operator))
                borrowFrom(mainThreads.at(*process));
        }
        walk(cursors, counted, ranges, visit, stop);
    }
}

}  // namespace lanescope
