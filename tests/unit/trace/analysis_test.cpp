#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "core/analysis/duration_sample.h"
#include "core/analysis/event_order.h"
#include "core/analysis/statistics.h"
#include "core/analysis/summary.h"
#include "core/base/error.h"
#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/trace/random_capture.h"

namespace lanescope::test {
namespace {

using Events = std::vector<PlacedEvent>;

class Analysis : public testing::Test {
protected:
    std::string lowerName(const Event& event) const {
        std::string name(capture.trace->text(event.name));
        for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
        return name;
    }

    std::pair<std::int64_t, std::string> cell(const PlacedEvent& event, EventColumn column) const {
        switch (column) {
        case EventColumn::Duration: return {event.duration(), {}};
        case EventColumn::Name: return {0, lowerName(event)};
        case EventColumn::Kind: return {toNumber(event.kind), {}};
        case EventColumn::Track: return {toNumber(event.id.track), {}};
        case EventColumn::Size: return {static_cast<std::int64_t>(event.bytes), {}};
        case EventColumn::Result: return {event.result, {}};
        default: return {};
        }
    }

    /// The query's text must be in lower case.
    Events naiveRows(const EventQuery& query) const {
        Events rows;
        for (const Events& track : capture.tracks) {
            for (const PlacedEvent& event : track) {
                if (lowerName(event).find(query.text) != std::string::npos &&
                    (query.kinds.empty() || std::ranges::count(query.kinds, event.kind) > 0) &&
                    query.range.overlaps(event.start, event.end))
                    rows.push_back(event);
            }
        }
        std::stable_sort(rows.begin(), rows.end(), [&](const PlacedEvent& a, const PlacedEvent& b) {
            return std::pair(cell(a, query.sortBy), a.start) < std::pair(cell(b, query.sortBy), b.start);
        });
        if (query.descending) std::ranges::reverse(rows);
        return rows;
    }

    template <typename List>
    void expectRows(const List& list, const Events& expected) {
        ASSERT_EQ(list.size(), expected.size());
        ASSERT_GT(expected.size(), 50U);
        EXPECT_TRUE(sameEvents(list.rows(0, expected.size()), expected));
        for (std::size_t row = 0; row + 7 <= expected.size(); row += 41) {
            EXPECT_TRUE(sameEvents(list.rows(row, 7), {expected.begin() + row, expected.begin() + row + 7}))
                << row;
            EXPECT_EQ(list.find(expected[row].id), row);
        }
    }

    TimeRange middleThird() const {
        const TimeRange span = capture.trace->span();
        return {span.begin + span.length() / 3, span.end - span.length() / 3};
    }

    ScratchFolder folder;
    RandomCapture capture{folder / "a.lsc", {"", 4, 5000, 4, 8, -3000, Arrival::ByEnd, 700}};
};

TEST_F(Analysis, ListsSortByEveryColumn) {
    for (int column = 0; column <= toNumber(EventColumn::Result); ++column) {
        for (const bool descending : {false, true}) {
            SCOPED_TRACE(column);
            const EventQuery query{.sortBy = static_cast<EventColumn>(column), .descending = descending};
            expectRows(EventList(capture.trace, query), naiveRows(query));
        }
    }
}

TEST_F(Analysis, ListsFilterByTextKindAndTime) {
    const EventQuery query{"add", {EventKind::Kernel, EventKind::Copy}, middleThird(), EventColumn::Duration};
    EventQuery shouted = query;
    shouted.text = "ADD";
    const EventList list(capture.trace, shouted);
    expectRows(list, naiveRows(query));
    EXPECT_FALSE(list.find({TrackId{0}, 0}));
    EXPECT_EQ(list.rows(list.size() - 1, 100).size(), 1U);
    EXPECT_TRUE(list.rows(list.size(), 100).empty());
    EXPECT_EQ(EventList(capture.trace, {"no such name"}).size(), 0U);
}

TEST_F(Analysis, AListTooLongForMemoryIsSortedOnDisk) {
    const EventQuery query{.sortBy = EventColumn::Duration};
    expectRows(*makeSortedOrder(capture.trace, query, {}, 300), naiveRows(query));
}

TEST_F(Analysis, StatisticsAreThoseOfTheSortedDurations) {
    const auto all = computeStatistics(*capture.trace, {{EventKind::Kernel}, middleThird(), 10});
    ASSERT_EQ(all.size(), 5U);
    EXPECT_TRUE(std::ranges::is_sorted(all, std::greater(), &NameStatistics::total));
    for (const NameStatistics& statistics : all) {
        std::vector<Time> durations;
        for (const Event& event :
             naiveRows({"", {EventKind::Kernel}, middleThird(), EventColumn::Duration})) {
            if (event.name == statistics.name && !event.has(EventFlags::Untimed))
                durations.push_back(event.duration());
        }
        const std::size_t count = durations.size();
        EXPECT_TRUE(statistics.exact);
        EXPECT_EQ(statistics.count - statistics.untimed, count);
        EXPECT_EQ(statistics.min, durations.front());
        EXPECT_EQ(statistics.max, durations.back());
        EXPECT_DOUBLE_EQ(statistics.mean, std::reduce(durations.begin(), durations.end(), 0.0) / count);
        EXPECT_EQ(statistics.median, durations[(count - 1) / 2]);
        EXPECT_EQ(statistics.p90, durations[(count * 9 - 1) / 10]);
        EXPECT_EQ(statistics.p99, durations[(count * 99 - 1) / 100]);

        const Histogram& histogram = statistics.histogram;
        std::vector<std::uint64_t> bins(histogram.counts.size());
        for (const Time duration : durations) ++bins.at((duration - histogram.first) / histogram.binWidth);
        EXPECT_EQ(histogram.counts, bins);
        EXPECT_LE(bins.size(), 10U);
    }
}

TEST_F(Analysis, LongWorkStopsWhenAsked) {
    std::stop_source source;
    source.request_stop();
    EXPECT_THROW(computeStatistics(*capture.trace, {}, source.get_token()), Cancelled);
    EXPECT_THROW(EventList(capture.trace, {"add"}, source.get_token()), Cancelled);
    EXPECT_THROW(openTrace(folder / "a.lsc", {.stop = source.get_token()}), Cancelled);
}

TEST(DurationSample, RoundsByUnderOnePercentOnceItIsFull) {
    for (Time duration = 1; duration < kMaxTime / 3; duration = duration * 3 + 1) {
        DurationSample sample(1);
        sample.add(duration);
        EXPECT_TRUE(sample.isExact());
        sample.add(duration);
        EXPECT_FALSE(sample.isExact());
        ASSERT_EQ(sample.tally().size(), 1U);
        EXPECT_EQ(sample.tally()[0].second, 2U);
        EXPECT_LE(std::abs(sample.tally()[0].first - duration), duration / 100);
    }
}

TEST(Summary, ImpossibleTimesAreKeptAsUntimedAndLeftOutOfTotals) {
    const ScratchFolder folder;
    TraceBuilder builder(folder / "a.lsc");
    const TrackId stream = builder.addTrack({TrackKind::Stream});
    const StringId name = builder.intern("k");
    const KernelId kernel = builder.addKernel({"k", "k"});
    const std::vector<TimeRange> times{{1000, 1100}, {5000, 4000}, {INT64_MAX, INT64_MAX}, {1200, INT64_MAX}};
    std::uint64_t correlation = 0;
    for (const auto& [start, end] : times) {
        builder.addLaunch({900, ++correlation, 0, kernel});
        builder.addEvent(stream, {start, end, correlation, 0, name, {}, 0, 0, EventKind::Kernel});
    }
    builder.addLaunch({950, ++correlation, 0, kernel});
    builder.finish();

    const auto trace = openTrace(folder / "a.lsc");
    const Summary summary = summarize(*trace);
    EXPECT_EQ(summary.kernels, 5U);
    EXPECT_EQ(summary.untimed, 4U);
    EXPECT_EQ(summary.kernelNs, 100);
    EXPECT_EQ(summary.busyNs, 100);
    EXPECT_EQ(summary.spanNs, 100);
    EXPECT_TRUE(trace->kernelEventOf(trace->launch(1)).value().has(EventFlags::Untimed));
    EXPECT_FALSE(trace->kernelEventOf(trace->launch(4)));

    const NameStatistics statistics = computeStatistics(*trace, {}).at(0);
    EXPECT_EQ(statistics.count, 5U);
    EXPECT_EQ(statistics.min, 100);
    EXPECT_EQ(statistics.median, 100);
}

TEST(Summary, GraphKernelsLinkToOneCallAndAreSummedUnderTheirOwnNames) {
    const ScratchFolder folder;
    TraceBuilder builder(folder / "a.lsc");
    const TrackId thread = builder.addTrack({TrackKind::Thread});
    const TrackId stream = builder.addTrack({TrackKind::Stream});
    const Event call{0, 10, 7, 0, builder.intern("hipGraphLaunch"), {}, 0, 0, EventKind::Call};
    builder.addEvent(thread, call);
    for (std::uint32_t part = 100; part-- > 0;) {
        const std::string name(1, static_cast<char>('a' + part % 3));
        const Time start = 100 + 10 * part;
        builder.addLaunch({0, 7, part, builder.addKernel({name, name})});
        builder.addEvent(stream,
                         {start, start + 5, 7, 0, builder.intern(name), {}, part, 0, EventKind::Kernel});
    }
    builder.finish();

    const auto trace = openTrace(folder / "a.lsc");
    const Summary summary = summarize(*trace);
    ASSERT_EQ(summary.byKernel.size(), 3U);
    EXPECT_EQ(summary.byKernel[0].name, "a");
    EXPECT_EQ(summary.byKernel[0].totalNs, 34 * 5);
    EXPECT_EQ(summary.byKernel[2].count, 33U);
    const Events work = trace->workOf(call);
    ASSERT_EQ(work.size(), 100U);
    for (const PlacedEvent& kernel : work) {
        EXPECT_EQ(trace->callOf(kernel).value(), call);
        EXPECT_EQ(trace->launchOf(kernel), kernel.part);
        EXPECT_EQ(trace->kernelEventOf(trace->launch(kernel.part)).value().id, kernel.id);
    }
}

}  // namespace
}  // namespace lanescope::test
