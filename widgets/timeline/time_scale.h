#pragma once

#include <vector>

#include "core/trace/event.h"

namespace lanescope {

/// Maps a view of time onto pixels, and keeps that view within a trace. It holds whole nanoseconds and takes
/// differences before it converts them, so that it is as exact at the end of a day-long trace as at its
/// start.
class TimeScale {
public:
    static constexpr Time kShortestView = 50;

    struct Ticks {
        /// 1, 2 or 5 times a power of ten.
        Time step = 1;
        /// Multiples of `step` from the origin, starting with the last one at or before the view.
        std::vector<Time> times;
    };

    /// Allows `span` and a small margin around it, and shows all of that.
    void setSpan(TimeRange span);
    /// The same, but the view stays.
    void extendSpan(TimeRange span);
    void setWidth(int pixels);

    TimeRange bounds() const { return m_bounds; }
    TimeRange view() const { return m_view; }
    int width() const { return m_width; }

    double xOf(Time time) const;
    Time timeAt(double x) const;

    /// Shows `range`, with `margin` times its length on each side.
    void show(TimeRange range, double margin = 0);
    void showAll() { m_view = m_bounds; }
    /// A `factor` above 1 magnifies. The time at `x` stays there.
    void zoom(double factor, double x);
    /// Positive `pixels` move on to later times.
    void pan(double pixels);
    void moveTo(Time begin);

    Ticks ticks(Time origin, int leastSpacing) const;

private:
    void place(long double begin, long double length);

    TimeRange m_bounds{0, kShortestView};
    TimeRange m_view = m_bounds;
    int m_width = 1;
};

}  // namespace lanescope
