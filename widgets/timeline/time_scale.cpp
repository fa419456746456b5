#include "widgets/timeline/time_scale.h"

#include <algorithm>
#include <cmath>

namespace lanescope {
namespace {

Time clampedTime(long double time, Time least, Time most) {
    return std::clamp<Time>(std::llround(std::clamp<long double>(time, least, most)), least, most);
}

}  // namespace

void TimeScale::setSpan(TimeRange span) {
    const Time margin = std::max(span.length() / 50, kShortestView);
    m_bounds = {std::max(span.begin - margin, kMinTime), std::min(span.end + margin, kMaxTime)};
    showAll();
}

void TimeScale::extendSpan(TimeRange span) {
    const TimeRange view = m_view;
    setSpan(span);
    m_bounds = {std::min(m_bounds.begin, view.begin), std::max(m_bounds.end, view.end)};
    m_view = view;
}

void TimeScale::setWidth(int pixels) {
    m_width = std::max(pixels, 1);
}

double TimeScale::xOf(Time time) const {
    return static_cast<double>(time - m_view.begin) * m_width / static_cast<double>(m_view.length());
}

Time TimeScale::timeAt(double x) const {
    const long double offset = static_cast<long double>(x) * m_view.length() / m_width;
    return clampedTime(m_view.begin + offset, m_bounds.begin, m_bounds.end);
}

void TimeScale::show(TimeRange range, double margin) {
    const long double length = std::max<long double>(range.length() * (1.0L + 2 * margin), kShortestView);
    place(range.begin - (length - range.length()) / 2, length);
}

void TimeScale::zoom(double factor, double x) {
    const long double before = m_view.length();
    const long double after = std::clamp<long double>(before / factor, kShortestView, m_bounds.length());
    place(m_view.begin + (before - after) * x / m_width, after);
}

void TimeScale::pan(double pixels) {
    place(m_view.begin + static_cast<long double>(pixels) * m_view.length() / m_width, m_view.length());
}

void TimeScale::moveTo(Time begin) {
    place(begin, m_view.length());
}

void TimeScale::place(long double begin, long double length) {
    const Time whole = clampedTime(length, kShortestView, m_bounds.length());
    m_view.begin = clampedTime(begin, m_bounds.begin, m_bounds.end - whole);
    m_view.end = m_view.begin + whole;
}

TimeScale::Ticks TimeScale::ticks(Time origin, int leastSpacing) const {
    const double least = static_cast<double>(m_view.length()) * leastSpacing / m_width;
    Ticks ticks;
    for (int i = 0; static_cast<double>(ticks.step) < least && ticks.step < kMaxTime / 5; ++i) {
        ticks.step = i % 3 == 1 ? ticks.step / 2 * 5 : ticks.step * 2;
    }
    const Time pastTick = ((m_view.begin - origin) % ticks.step + ticks.step) % ticks.step;
    for (Time time = m_view.begin - pastTick; time < m_view.end; time += ticks.step) {
        if (time >= origin) ticks.times.push_back(time);
    }
    return ticks;
}

}  // namespace lanescope
