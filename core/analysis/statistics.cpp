#include "core/analysis/statistics.h"

#include <algorithm>
#include <unordered_map>

#include "core/analysis/duration_sample.h"
#include "core/analysis/event_filter.h"
#include "core/base/error.h"

namespace lanescope {
namespace {

/// How many durations are kept exactly, shared evenly among the names.
constexpr std::size_t kExactDurations = 8 << 20;
constexpr std::size_t kMinExactPerName = 64;

struct Gathered {
    NameTotals totals;
    DurationSample durations;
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

Time percentile(const DurationSample::Tally& tally, std::uint64_t count, std::uint64_t percent) {
    const std::uint64_t rank = (count * percent + 99) / 100;
    std::uint64_t seen = 0;
    for (const auto& [duration, times] : tally) {
        seen += times;
        if (seen >= rank) return duration;
    }
    return 0;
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

    DurationSample::Tally tally = gathered.durations.tally();
    for (auto& [duration, times] : tally) duration = std::clamp(duration, statistics.min, statistics.max);
    statistics.mean = static_cast<double>(statistics.total) / static_cast<double>(timed);
    statistics.median = percentile(tally, timed, 50);
    statistics.p90 = percentile(tally, timed, 90);
    statistics.p99 = percentile(tally, timed, 99);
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
    for (const NameTotals& totals : trace.totals().byName) {
        if (includesKind(query.kinds, totals.kind))
            names.emplace(keyOf(totals.kind, totals.name),
                          Gathered{{totals.kind, totals.name}, DurationSample(room)});
    }
    forEachEventOfKinds(trace, query.kinds, query.range, stop, [&](const Event& event) {
        auto found = names.find(keyOf(event.kind, event.name));
        if (found == names.end()) found = names.find(keyOf(event.kind, StringId::Empty));
        if (found == names.end()) return;
        found->second.totals.add(event);
        if (!event.has(EventFlags::Untimed)) found->second.durations.add(event.duration());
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
