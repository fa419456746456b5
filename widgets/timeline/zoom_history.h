#pragma once

#include <QElapsedTimer>
#include <optional>
#include <vector>

#include "core/trace/event.h"

namespace lanescope {

/// The views that the user has left. The many steps of one zoom or pan count as one.
class ZoomHistory {
public:
    enum class Move { Jump, Zoom, Pan };

    /// The view has gone from `before` to `after`.
    void note(Move move, TimeRange before, TimeRange after) {
        constexpr qint64 kLongestPauseMs = 1000;
        constexpr std::size_t kMostViews = 200;
        if (before == after) return;
        const bool goesOn = move != Move::Jump && move == m_lastMove && m_clock.elapsed() < kLongestPauseMs;
        m_lastMove = move;
        m_clock.start();
        m_later.clear();
        if (goesOn) return;
        if (m_earlier.size() == kMostViews) m_earlier.erase(m_earlier.begin());
        m_earlier.push_back(before);
    }

    bool canGoBack() const { return !m_earlier.empty(); }
    bool canGoForward() const { return !m_later.empty(); }
    /// Each gives `now` if there is nowhere to go.
    TimeRange back(TimeRange now) { return step(m_earlier, m_later, now); }
    TimeRange forward(TimeRange now) { return step(m_later, m_earlier, now); }

private:
    TimeRange step(std::vector<TimeRange>& from, std::vector<TimeRange>& to, TimeRange now) {
        if (from.empty()) return now;
        m_lastMove = Move::Jump;
        to.push_back(std::exchange(now, from.back()));
        from.pop_back();
        return now;
    }

    std::vector<TimeRange> m_earlier;
    std::vector<TimeRange> m_later;
    Move m_lastMove = Move::Jump;
    QElapsedTimer m_clock;
};

}  // namespace lanescope
