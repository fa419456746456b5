#pragma once

#include <algorithm>
#include <vector>

#include "core/trace/event.h"

namespace lanescope {

/// A value for each of some equal stretches of a range of time. The last stretch may be shorter.
class Series {
public:
    static constexpr Time kUsualBins = 240;

    Series() = default;
    explicit Series(TimeRange range, Time bins = kUsualBins)
        : m_range(range),
          m_step(std::max<Time>(range.length() / bins + (range.length() % bins != 0 ? 1 : 0), 1)),
          m_values(range.length() > 0 ? (range.length() - 1) / m_step + 1 : 0) {}

    TimeRange range() const { return m_range; }
    const std::vector<double>& values() const { return m_values; }
    TimeRange bin(std::size_t index) const {
        const Time begin = m_range.begin + static_cast<Time>(index) * m_step;
        return {begin, begin + std::min(m_step, m_range.end - begin)};
    }

    /// A time outside the range counts for the nearest stretch.
    void add(Time time, double amount) {
        if (!m_values.empty()) m_values[indexOf(time)] += amount;
    }
    /// Adds to each stretch `weight` times the share of it that `span` covers.
    void cover(TimeRange span, double weight = 1) {
        forEachBin(span, [weight](double& value, double share) { value += weight * share; });
    }
    /// Raises each stretch that `span` touches to `level`.
    void raise(TimeRange span, double level) {
        forEachBin(span, [level](double& value, double) { value = std::max(value, level); });
    }

private:
    std::size_t indexOf(Time time) const {
        return static_cast<std::size_t>((std::clamp(time, m_range.begin, m_range.end - 1) - m_range.begin) /
                                        m_step);
    }

    template <typename Visit>
    void forEachBin(TimeRange span, Visit visit) {
        span = span.clippedTo(m_range);
        if (span.length() == 0) return;
        for (std::size_t i = indexOf(span.begin); i < m_values.size() && bin(i).begin < span.end; ++i) {
            visit(m_values[i], static_cast<double>(bin(i).clippedTo(span).length()) /
                                   static_cast<double>(bin(i).length()));
        }
    }

    TimeRange m_range{0, 0};
    Time m_step = 1;
    std::vector<double> m_values;
};

}  // namespace lanescope
