#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "core/trace/event.h"

namespace lanescope::exporting {

/// Deals one track's events out to lanes, in each of which they nest, since other viewers drop those that do
/// not. `close(lane, end)` is called for each, after those within it and before the lane's next.
class Nesting {
public:
    /// In the track's order. Lanes count from 0. An instant is never closed.
    template <typename Close>
    std::uint32_t place(Time start, Time end, Close close) {
        for (std::uint32_t lane = 0; lane < kLanesTried; ++lane) {
            if (lane == m_ends.size()) m_ends.emplace_back();
            std::vector<Time>& ends = m_ends[lane];
            for (; !ends.empty() && ends.back() <= start; ends.pop_back()) close(lane, ends.back());
            if (!ends.empty() && ends.back() < end) continue;
            if (end > start) ends.push_back(end);
            return lane;
        }
        auto lane = static_cast<std::uint32_t>(kLanesTried + m_further.size());
        if (!m_further.empty() && m_further.top().first <= start) {
            lane = m_further.top().second;
            close(lane, m_further.top().first);
            m_further.pop();
        }
        m_further.emplace(end, lane);
        return lane;
    }

    template <typename Close>
    void finish(Close close) {
        for (std::uint32_t lane = 0; lane < m_ends.size(); ++lane) {
            for (std::vector<Time>& ends = m_ends[lane]; !ends.empty(); ends.pop_back())
                close(lane, ends.back());
        }
        for (; !m_further.empty(); m_further.pop()) close(m_further.top().second, m_further.top().first);
    }

private:
    /// Trying every lane would take quadratic time, so further ones hold one event at a time.
    static constexpr std::uint32_t kLanesTried = 256;
    using EndOfLane = std::pair<Time, std::uint32_t>;

    std::vector<std::vector<Time>> m_ends;
    std::priority_queue<EndOfLane, std::vector<EndOfLane>, std::greater<>> m_further;
};

}  // namespace lanescope::exporting
