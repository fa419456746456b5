#pragma once

// The rows of a table of events. An EventList is immutable, and any thread may read it.
//
// All events by start need no preparation. Any other query reads the events once, in its constructor, and
// keeps their order: in memory if it is small, or else in a temporary file.

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

/// Size is Event::bytes. Counter is EventQuery::counter, and events without it come first.
enum class EventColumn { Start, Duration, Name, Kind, Track, Size, Result, Counter };

struct EventQuery {
    /// A part of the name, in either case of ASCII letters. Empty for all.
    std::string text;
    /// Empty for all.
    std::vector<EventKind> kinds;
    /// Keeps the events that overlap it.
    TimeRange range;
    /// Ties are in time order. Descending is the exact reverse.
    EventColumn sortBy = EventColumn::Start;
    bool descending = false;
    /// The name of a hardware counter.
    std::string counter;

    friend bool operator==(const EventQuery&, const EventQuery&) = default;
};

class EventOrder;

class EventList {
public:
    /// Throws Cancelled, or Error if the temporary file cannot be written.
    EventList(std::shared_ptr<const Trace> trace, const EventQuery& query, const std::stop_token& stop = {});
    ~EventList();

    std::uint64_t size() const;
    /// Up to `count` rows from `first` on.
    std::vector<PlacedEvent> rows(std::uint64_t first, std::size_t count) const;
    /// The row of an event, to show a selection. Nothing if the filter leaves it out.
    std::optional<std::uint64_t> find(EventId id) const;

private:
    std::unique_ptr<const EventOrder> m_order;
    bool m_descending;
};

}  // namespace lanescope
