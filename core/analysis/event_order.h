#pragma once

#include <memory>

#include "core/analysis/event_list.h"

namespace lanescope {

/// The rows of an EventList, ascending. Events that start together are in the order of their ids.
class EventOrder {
public:
    virtual ~EventOrder() = default;

    virtual std::uint64_t size() const = 0;
    /// The rows lie within size(). Those in a damaged part of the file are left out.
    virtual std::vector<PlacedEvent> rows(std::uint64_t first, std::size_t count) const = 0;
    virtual std::optional<std::uint64_t> find(EventId id) const = 0;
};

/// All events by start, found through the trace's own index.
std::unique_ptr<const EventOrder> makeTimeOrder(std::shared_ptr<const Trace> trace);

/// Reads and sorts the events that match, `rowsInMemory` at a time. Throws Cancelled or Error.
std::unique_ptr<const EventOrder> makeSortedOrder(std::shared_ptr<const Trace> trace, const EventQuery& query,
                                                  const std::stop_token& stop,
                                                  std::size_t rowsInMemory = 2 << 20);

}  // namespace lanescope
