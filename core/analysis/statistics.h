#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/analysis/series.h"
#include "core/trace/trace.h"

namespace lanescope {

/// Equal bins from the shortest duration to the longest. Bin i starts at `first + i * binWidth`.
struct Histogram {
    Time first = 0;
    Time binWidth = 1;
    std::vector<std::uint64_t> counts;
};

/// The events of one kind and name. Times are those of the timed ones, and 0 if there are none.
struct NameStatistics : NameTotals {
    double mean = 0;
    /// By nearest rank.
    Time median = 0;
    Time p90 = 0;
    Time p99 = 0;
    Histogram histogram;
    /// False for a name with very many events, whose percentiles and bins use durations rounded by under 1%.
    bool exact = true;
    /// The sum of the durations, and the number, of those that start in each stretch of
    /// StatisticsQuery::plotted. Only the thousand names with the most time have them.
    Series timeOverRun;
    Series countOverRun;
};

struct StatisticsQuery {
    /// Empty for all.
    std::vector<EventKind> kinds;
    /// An event that overlaps it counts in full. Launches with no kernel event count in all time only.
    TimeRange range;
    std::size_t bins = 40;
    TimeRange plotted{0, 0};
};

/// The most time first. It reads the events in range, so run it in the background; Trace::totals() has the
/// whole trace's counts and sums at once. Throws Cancelled.
std::vector<NameStatistics> computeStatistics(const Trace& trace, const StatisticsQuery& query,
                                              const std::stop_token& stop = {});

}  // namespace lanescope
