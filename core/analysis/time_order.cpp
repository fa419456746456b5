#include <algorithm>
#include <queue>

#include "core/analysis/event_order.h"

namespace lanescope {
namespace {

class TimeOrder final : public EventOrder {
public:
    explicit TimeOrder(std::shared_ptr<const Trace> trace)
        : m_trace(std::move(trace)), m_size(m_trace->eventCount()) {
        for (std::uint32_t number = 0; number < m_trace->tracks().size(); ++number) {
            if (m_trace->eventCount(TrackId{number}) > 0) m_tracks.push_back(TrackId{number});
        }
    }

    std::uint64_t size() const override { return m_size; }

    std::vector<PlacedEvent> rows(std::uint64_t first, std::size_t count) const override {
        const auto later = [](const PlacedEvent& a, const PlacedEvent& b) {
            return std::pair(a.start, a.id) > std::pair(b.start, b.id);
        };
        std::priority_queue<PlacedEvent, std::vector<PlacedEvent>, decltype(later)> heads;
        const auto offer = [&](EventId id) {
            if (const std::optional<PlacedEvent> event = m_trace->event(id)) heads.push(*event);
        };
        for (const EventId id : headsAt(first)) offer(id);

        std::vector<PlacedEvent> rows;
        while (rows.size() < count && !heads.empty()) {
            rows.push_back(heads.top());
            heads.pop();
            offer({rows.back().id.track, rows.back().id.position + 1});
        }
        return rows;
    }

    std::optional<std::uint64_t> find(EventId id) const override {
        const std::optional<PlacedEvent> event = m_trace->event(id);
        if (!event) return std::nullopt;
        std::uint64_t row = id.position;
        for (const TrackId track : m_tracks) {
            if (track != id.track)
                row += m_trace->countBefore(track, event->start + (track < id.track ? 1 : 0));
        }
        return row;
    }

private:
    std::uint64_t countBefore(Time time) const {
        std::uint64_t count = 0;
        for (const TrackId track : m_tracks) count += m_trace->countBefore(track, time);
        return count;
    }

    /// When the event of this row starts.
    Time startOf(std::uint64_t row) const {
        Time low = m_trace->span().begin;
        Time high = m_trace->span().end + 1;
        std::uint64_t beforeLow = 0;
        std::uint64_t beforeHigh = m_size;
        // Guessing in proportion lands near the row at once, and so reads few pages. Halving every third step
        // bounds the steps where events are spread unevenly.
        for (int step = 1; high - low > 1; ++step) {
            const double share = step % 3 == 0 ? 0.5
                                               : (static_cast<double>(row - beforeLow) + 0.5) /
                                                     static_cast<double>(beforeHigh - beforeLow);
            const double distance = std::min(share, 0.999999) * static_cast<double>(high - low);
            const Time guess = low + std::clamp(static_cast<Time>(distance), Time{1}, high - low - 1);
            const std::uint64_t before = countBefore(guess);
            (before <= row ? low : high) = guess;
            (before <= row ? beforeLow : beforeHigh) = before;
        }
        return low;
    }

    /// The first event of each track from this row on.
    std::vector<EventId> headsAt(std::uint64_t row) const {
        const Time start = startOf(row);
        std::uint64_t tiesBefore = row - countBefore(start);
        std::vector<EventId> heads;
        for (const TrackId track : m_tracks) {
            const std::uint64_t position = m_trace->countBefore(track, start);
            const std::uint64_t skipped =
                std::min(tiesBefore, m_trace->countBefore(track, start + 1) - position);
            tiesBefore -= skipped;
            heads.push_back({track, position + skipped});
        }
        return heads;
    }

    std::shared_ptr<const Trace> m_trace;
    std::uint64_t m_size;
    std::vector<TrackId> m_tracks;
};

}  // namespace

std::unique_ptr<const EventOrder> makeTimeOrder(std::shared_ptr<const Trace> trace) {
    return std::make_unique<TimeOrder>(std::move(trace));
}

}  // namespace lanescope
