#include "core/analysis/statistics.h"

#include <algorithm>
#include <unordered_map>

#include "core/analysis/duration_sample.h"
#include "core/analysis/event_filter.h"
#include "core/base/error.h"
#include "core/trace/saturating.h"

namespace lanescope {
namespace {

/// How many durations are kept exactly, shared evenly among the names.
constexpr std::size_t kExactDurations = 8 << 20;
constexpr std::size_t kMinExactPerName = 64;
constexpr std::size_t kMostPlotted = 1000;
constexpr Time kStretches = 60;

struct Gathered {
    NameTotals totals;
    DurationSample durations;
    Series time;
    Series count;
};

std::uint64_t keyOf(EventKind kind, StringId name) {
    return std::uint64_t{toNumber(kind)} << 32 | toNumber(name);
}

/// The largest share of kExactDurations that every name can be given. What a rare name does not need goes to
/// the others, so a trace with fewer events than that is always exact.
std::size_t exactRoom(const Trace& trace, const StatisticsQuery& query) {
    std::vector<std::uint64_t> counts;
    for (const NameTotals& totals : trace.totals().byName) {
        if (includesKind(query.kinds, totals.kind)) counts.push_back(totals.count);
    }
    std::ranges::sort(counts);
    std::size_t left = kExactDurations;
    for (std::size_t i = 0; i < counts.size(); ++i) {
        const std::size_t share = left / (counts.size() - i);
        if (counts[i] > share) return std::max(share, kMinExactPerName);
        left -= counts[i];
    }
    return kExactDurations;
}

/// A name with less time than this has no series.
Time leastPlottedTotal(const Trace& trace, const StatisticsQuery& query) {
    std::vector<Time> totals;
    for (const NameTotals& name : trace.totals().byName) {
        if (includesKind(query.kinds, name.kind)) totals.push_back(name.total);
    }
    if (totals.size() <= kMostPlotted) return 0;
    std::ranges::nth_element(totals, totals.begin() + kMostPlotted, std::greater());
    return saturatingAdd(totals[kMostPlotted], Time{1});
}

Histogram makeHistogram(const DurationSample::Tally& tally, Time min, Time max, std::size_t bins) {
    Histogram histogram{min};
    if (bins == 0) return histogram;
    histogram.binWidth = (max - min) / static_cast<Time>(bins) + 1;
    histogram.counts.resize((max - min) / histogram.binWidth + 1);
    for (const auto& [duration, times] : tally)
        histogram.counts[(duration - min) / histogram.binWidth] += times;
    return histogram;
}

NameStatistics describe(const Gathered& gathered, std::size_t bins) {
    NameStatistics statistics{gathered.totals};
    const std::uint64_t timed = statistics.count - statistics.untimed;
    if (timed == 0) return statistics;

    const DurationSample::Tally tally = gathered.durations.tally();
    const Spread spread = gathered.durations.spreadOf(tally);
    statistics.mean = static_cast<double>(statistics.total) / static_cast<double>(timed);
    statistics.median = spread.median;
    statistics.p90 = spread.p90;
    statistics.p99 = spread.p99;
    statistics.timeOverRun = gathered.time;
    statistics.countOverRun = gathered.count;
    statistics.histogram = makeHistogram(tally, statistics.min, statistics.max, bins);
    statistics.exact = gathered.durations.isExact();
    return statistics;
}

}  // namespace

std::vector<NameStatistics> computeStatistics(const Trace& trace, const StatisticsQuery& query,
                                              const std::stop_token& stop) {
    const std::size_t room = exactRoom(trace, query);
    // Only the names that the totals list are gathered, which bounds the memory.
    std::unordered_map<std::uint64_t, Gathered> names;
    const Time leastPlotted = leastPlottedTotal(trace, query);
    for (const NameTotals& totals : trace.totals().byName) {
        if (!includesKind(query.kinds, totals.kind)) continue;
        const Series series = totals.total >= leastPlotted ? Series(query.plotted, kStretches) : Series();
        names.emplace(keyOf(totals.kind, totals.name),
                      Gathered{{totals.kind, totals.name}, DurationSample(room), series, series});
    }
    forEachEventOfKinds(trace, query.kinds, query.range, stop, [&](const Event& event) {
        auto found = names.find(keyOf(event.kind, event.name));
        if (found == names.end()) found = names.find(keyOf(event.kind, StringId::Empty));
        if (found == names.end()) return;
        found->second.totals.add(event);
        if (event.has(EventFlags::Untimed)) return;
        found->second.durations.add(event.duration());
        found->second.time.add(event.start, static_cast<double>(event.duration()));
        found->second.count.add(event.start, 1);
    });

    std::vector<NameStatistics> all;
    for (const NameTotals& totals : trace.totals().byName) {
        if (stop.stop_requested()) throw Cancelled();
        const auto node = names.extract(keyOf(totals.kind, totals.name));
        if (node.empty()) continue;
        NameStatistics statistics = describe(node.mapped(), query.bins);
        if (query.range == TimeRange{} && totals.untimed > statistics.untimed) {
            statistics.count += totals.untimed - statistics.untimed;
            statistics.untimed = totals.untimed;
        }
        if (statistics.count > 0) all.push_back(std::move(statistics));
    }
    std::ranges::sort(all, [&](const NameStatistics& a, const NameStatistics& b) {
        if (a.total != b.total) return a.total > b.total;
        return std::pair(trace.text(a.name), a.kind) < std::pair(trace.text(b.name), b.kind);
    });
    return all;
}

}  // namespace lanescope
