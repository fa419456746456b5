#include "core/analysis/event_list.h"

#include <algorithm>

#include "core/analysis/event_order.h"

namespace lanescope {
namespace {

bool isAllByStart(const Trace& trace, const EventQuery& query) {
    const TimeRange span = trace.span();
    return query.sortBy == EventColumn::Start && query.text.empty() && query.kinds.empty() &&
           query.range.begin <= span.begin && query.range.end > span.end;
}

}  // namespace

EventList::EventList(std::shared_ptr<const Trace> trace, const EventQuery& query, const std::stop_token& stop)
    : m_descending(query.descending) {
    if (isAllByStart(*trace, query)) {
        m_order = makeTimeOrder(std::move(trace));
    } else {
        m_order = makeSortedOrder(std::move(trace), query, stop);
    }
}

EventList::~EventList() = default;

std::uint64_t EventList::size() const {
    return m_order->size();
}

std::vector<PlacedEvent> EventList::rows(std::uint64_t first, std::size_t count) const {
    if (first >= size() || count == 0) return {};
    count = std::min<std::uint64_t>(count, size() - first);
    std::vector<PlacedEvent> rows = m_order->rows(m_descending ? size() - first - count : first, count);
    if (m_descending) std::ranges::reverse(rows);
    return rows;
}

std::optional<std::uint64_t> EventList::find(EventId id) const {
    const std::optional<std::uint64_t> row = m_order->find(id);
    return row && m_descending ? size() - 1 - *row : row;
}

}  // namespace lanescope
