#include "core/import/chrome/flow_linker.h"

#include <algorithm>

#include "core/base/strings.h"

namespace lanescope::import {
namespace {

bool maySubmitWork(std::string_view call) {
    return containsAny(call, {"Launch", "Memcpy", "Memset", "Prefetch", "async_copy", "memory_fill",
                              "signal_store", "signal_silent_store"});
}

}  // namespace

FlowLinker::Place FlowLinker::placeOf(const ChromeEvent& event) {
    const std::hash<std::string_view> hashOf;
    return {hashOf(event.pid) * 3 + hashOf(event.tid), event.start};
}

void FlowLinker::read(const ChromeEventReader& reader, std::string_view category, const Progress& progress) {
    std::vector<Point> starts;
    reader.read(progress, [&](const ChromeEvent& event) {
        if (event.phase == 'X') {
            if (maySubmitWork(event.name)) m_calls.push_back({placeOf(event), event.end});
        } else if (event.category == category) {
            const std::int64_t id = textField({}, event.id).asInteger().value_or(0);
            (event.phase == 's' ? starts : m_works).push_back({placeOf(event), id});
        }
    });
    std::ranges::stable_sort(m_calls, {}, &Point::place);
    std::ranges::stable_sort(m_works, {}, &Point::place);
    std::ranges::sort(starts, {}, &Point::detail);
    for (Point& work : m_works) {
        const auto start = std::ranges::lower_bound(starts, work.detail, {}, &Point::detail);
        if (start != starts.end() && start->detail == work.detail) work.correlation = callAt(start->place);
    }
}

std::uint32_t FlowLinker::callAt(Place place) {
    // Times are cut to whole microseconds, so a flow can start just past its call.
    constexpr Time kSlack = 1000;
    const auto after = std::ranges::upper_bound(m_calls, place, {}, &Point::place);
    if (after == m_calls.begin()) return 0;
    Point& call = *std::prev(after);
    if (call.place.row != place.row || call.detail + kSlack < place.time) return 0;
    return call.correlation = static_cast<std::uint32_t>(after - m_calls.begin());
}

std::uint64_t FlowLinker::takeOfCall(const ChromeEvent& call) {
    return maySubmitWork(call.name) ? take(m_calls, call) : 0;
}

std::uint64_t FlowLinker::take(std::vector<Point>& points, const ChromeEvent& event) {
    const auto there = std::ranges::equal_range(points, placeOf(event), {}, &Point::place);
    if (there.empty() || there.front().taken == there.size()) return 0;
    return there[there.front().taken++].correlation;
}

}  // namespace lanescope::import
