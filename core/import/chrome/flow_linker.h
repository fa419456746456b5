#pragma once

#include <vector>

#include "core/import/chrome/event_reader.h"

namespace lanescope::import {

/// Gives correlations to the calls and device work of a file that joins them only by flows, which lead from a
/// time within a call to the start of its work.
class FlowLinker {
public:
    /// Reads the flows of this category, and the calls that can give a device work.
    void read(const ChromeEventReader& reader, std::string_view category, const Progress& progress);

    // Ask once for each slice, in the file's order. 0 if no flow belongs to it.
    std::uint64_t takeOfCall(const ChromeEvent& call);
    std::uint64_t takeOfWork(const ChromeEvent& work) { return take(m_works, work); }

private:
    struct Place {
        /// A hash of "pid" and "tid".
        std::uint64_t row;
        Time time;

        friend auto operator<=>(const Place&, const Place&) = default;
    };

    struct Point {
        Place place;
        /// A call's end, or a flow's id.
        std::int64_t detail;
        std::uint32_t correlation = 0;
        /// In the first at a place, how many of those there were asked for.
        std::uint32_t taken = 0;
    };

    static Place placeOf(const ChromeEvent& event);
    static std::uint64_t take(std::vector<Point>& points, const ChromeEvent& event);
    std::uint32_t callAt(Place place);

    std::vector<Point> m_calls;
    std::vector<Point> m_works;
};

}  // namespace lanescope::import
