#include "core/analysis/search.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/trace/saturating.h"

namespace lanescope {

NameSearch::NameSearch(const Trace& trace, std::string_view text) {
    for (const NameTotals& totals : trace.totals().byName) {
        if (text.empty() || totals.kind == EventKind::Sample ||
            std::ranges::search(trace.text(totals.name), text, {}, toLower, toLower).empty())
            continue;
        m_names.insert(totals.name);
        if (m_kinds.empty() || m_kinds.back() != totals.kind) m_kinds.push_back(totals.kind);
        addTo(m_count, totals.count);
    }
}

std::optional<PlacedEvent> NameSearch::next(const Trace& trace, Place from, Direction direction,
                                            const std::stop_token& stop) const {
    if (const auto found = nextWithoutTurning(trace, from, direction, stop)) return found;
    return nextWithoutTurning(trace, {direction == Direction::Forward ? kMinTime : kMaxTime}, direction,
                              stop);
}

/// Reads all tracks in turn, a little more each round, so that a long one without a match holds up no other.
std::optional<PlacedEvent> NameSearch::nextWithoutTurning(const Trace& trace, Place from, Direction direction,
                                                          const std::stop_token& stop) const {
    constexpr std::uint64_t kMostAtOnce = 16384;
    const bool isForward = direction == Direction::Forward;
    const auto isPast = [isForward](Place a, Place b) { return isForward ? a > b : a < b; };
    const auto placeOf = [](const PlacedEvent& event) { return Place{event.start, event.id}; };
    // Each stands between two events of its track.
    std::vector<EventId> cursors;
    for (std::uint32_t number = 0; number < trace.tracks().size(); ++number) {
        const TrackId track{number};
        if (std::ranges::any_of(m_kinds, [&](EventKind kind) { return trace.holds(track, kind); }))
            cursors.push_back({track, trace.countBefore(track, from.start + (isForward ? 0 : 1))});
    }
    std::optional<PlacedEvent> best;
    for (std::uint64_t step = 64; !cursors.empty(); step = std::min(2 * step, kMostAtOnce)) {
        const auto goesOn = [&](EventId& cursor) {
            if (stop.stop_requested()) throw Cancelled();
            const std::uint64_t count = std::min(
                step, isForward ? trace.eventCount(cursor.track) - cursor.position : cursor.position);
            if (!isForward) cursor.position -= count;
            std::vector<PlacedEvent> events = trace.eventsFrom(cursor, count);
            if (isForward) cursor.position += count;
            if (!isForward) std::ranges::reverse(events);
            for (const PlacedEvent& event : events) {
                if (best && isPast(placeOf(event), placeOf(*best))) return false;
                if (event.kind == EventKind::Sample || !matches(event.name) || !isPast(placeOf(event), from))
                    continue;
                best = event;
                return false;
            }
            return count > 0;
        };
        std::vector<EventId> unfinished;
        for (EventId& cursor : cursors) {
            if (goesOn(cursor)) unfinished.push_back(cursor);
        }
        cursors = std::move(unfinished);
    }
    return best;
}

}  // namespace lanescope
