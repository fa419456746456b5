// Every query of a Trace, against plain lists of the same events.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <thread>

#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/trace/random_capture.h"

namespace lanescope::test {
namespace {

using Events = std::vector<PlacedEvent>;

/// The draw list, from its definition: the narrow events of one row that start in one cell are one item.
std::vector<DrawItem> naiveDrawList(const Events& events, TimeRange range, int pixels) {
    const int zoom = std::bit_width(std::max<std::uint64_t>(range.length() / pixels, 1)) - 1;
    std::vector<DrawItem> items;
    std::vector<std::size_t> lastOfRow(1024, SIZE_MAX);
    for (const PlacedEvent& event : events) {
        const Time length = event.duration();
        const bool narrow = length >> zoom == 0;
        std::size_t& last = lastOfRow[event.row];
        if (!narrow || last == SIZE_MAX || items[last].start >> zoom != event.start >> zoom) {
            last = narrow ? items.size() : SIZE_MAX;
            items.push_back({.start = event.start, .count = 0, .longest = -1, .row = event.row});
        }
        DrawItem& item = items[narrow ? last : items.size() - 1];
        item.end = event.end;
        item.count += 1;
        item.busy += length;
        item.flags |= event.flags;
        if (length <= item.longest) continue;
        item.longest = length;
        item.position = event.id.position;
        item.name = event.name;
        item.kind = event.kind;
    }
    std::erase_if(items, [&](const DrawItem& item) {
        return !range.overlaps(item.start, item.count > 1 ? item.end + 1 : item.end);
    });
    return items;
}

Time naiveBusyTime(const std::vector<Events>& tracks) {
    std::vector<std::pair<Time, int>> edges;
    for (const Events& events : tracks) {
        for (const Event& event : events) {
            if (isDeviceWork(event.kind)) edges.insert(edges.end(), {{event.start, 1}, {event.end, -1}});
        }
    }
    std::sort(edges.begin(), edges.end());
    Time busy = 0;
    int running = 0;
    for (std::size_t i = 0; i < edges.size(); ++i) {
        if (running > 0) busy += edges[i].first - edges[i - 1].first;
        running += edges[i].second;
    }
    return busy;
}

class Model : public testing::TestWithParam<CaptureShape> {
protected:
    const PlacedEvent& anyOf(const Events& events) { return events[random() % events.size()]; }

    /// From a nanosecond to more than the whole trace, near an event.
    TimeRange anyRange(const Events& events) {
        const int bits = std::bit_width(static_cast<std::uint64_t>(trace.span().length()));
        const Time length = randomLength(random, bits) + 1;
        const Time begin = anyOf(events).start - static_cast<Time>(random() % length);
        return {begin, begin + length};
    }

    void checkSearches(TrackId track, const Events& events) {
        const PlacedEvent& event = anyOf(events);
        EXPECT_TRUE(sameEvents({trace.event(event.id).value()}, {event}));
        EXPECT_EQ(trace.details(event.id).values.at(0).bits, RandomCapture::valueOf(event));
        Event linked{.correlation = event.correlation, .kind = EventKind::Kernel};
        EXPECT_EQ(trace.callOf(linked).has_value(), event.kind == EventKind::Call);
        linked.kind = EventKind::Call;
        EXPECT_TRUE(sameEvents(trace.workOf(linked), isDeviceWork(event.kind) ? Events{event} : Events{}));

        const TimeRange range = anyRange(events);
        Events overlapping;
        std::uint64_t before = 0;
        for (const PlacedEvent& other : events) {
            before += other.start < range.begin ? 1 : 0;
            if (other.start < range.end && std::max(other.end, other.start + 1) > range.begin)
                overlapping.push_back(other);
        }
        EXPECT_EQ(trace.countBefore(track, range.begin), before);
        EXPECT_TRUE(sameEvents(eventsOf(trace, track, range), overlapping));
    }

    void checkDrawing(TrackId track, const Events& events, TimeRange range) {
        const int pixels = static_cast<int>(random() % 2000) + 1;
        EXPECT_TRUE(trace.drawList(track, range, pixels) == naiveDrawList(events, range, pixels))
            << range.begin << " to " << range.end << " in " << pixels << " pixels";
        if (const PlacedEvent& event = anyOf(events); event.duration() > 0) {
            EXPECT_EQ(trace.hitTest(track, event.row, event.end - 1, 1000).value().id, event.id);
        }
    }

    void checkTotals() {
        std::map<std::pair<EventKind, StringId>, std::vector<Event>> groups;
        for (const Events& events : capture.tracks) {
            for (const Event& event : events) groups[{event.kind, event.name}].push_back(event);
        }
        std::vector<NameTotals> expected;
        for (const auto& [key, events] : groups) {
            NameTotals totals{.kind = key.first, .name = key.second, .count = events.size(), .min = kMaxTime};
            for (const Event& event : events) {
                totals.untimed += event.flags == EventFlags::Untimed ? 1 : 0;
                totals.failed += event.flags == EventFlags::Failed ? 1 : 0;
                totals.bytes += event.bytes;
                totals.total += event.duration();
                totals.max = std::max(totals.max, event.duration());
                if (event.flags != EventFlags::Untimed) totals.min = std::min(totals.min, event.duration());
            }
            totals.min = std::min(totals.min, totals.max);
            expected.push_back(totals);
        }
        EXPECT_TRUE(trace.totals().byName == expected);
        EXPECT_EQ(trace.totals().busy, naiveBusyTime(capture.tracks));
    }

    ScratchFolder folder;
    RandomCapture capture{folder / "random.lsc", GetParam()};
    const Trace& trace = *capture.trace;
    std::mt19937_64 random{GetParam().events + 1};
};

TEST_P(Model, AgreesWithPlainLists) {
    EXPECT_EQ(trace.warnings(), std::vector<std::string>{});
    EXPECT_EQ(trace.eventCount(), GetParam().events);
    checkTotals();
    for (std::uint32_t number = 0; number < capture.tracks.size(); ++number) {
        const TrackId track{number};
        const Events& events = capture.tracks[number];
        ASSERT_TRUE(sameEvents(eventsOf(trace, track), events));
        if (events.empty() || number > 3) continue;
        EXPECT_EQ(trace.rowCount(track), std::ranges::max(events, {}, &PlacedEvent::row).row + 1U);
        EXPECT_FALSE(trace.event({track, events.size()}));
        checkDrawing(track, events, trace.span());
        checkDrawing(track, events, {});
        for (int round = 0; round < 25; ++round) {
            checkSearches(track, events);
            checkDrawing(track, events, anyRange(events));
        }
    }
}

INSTANTIATE_TEST_SUITE_P(
    Shapes, Model,
    testing::Values(CaptureShape{"OneEvent", 2, 1},
                    CaptureShape{"ThreeLevels", 1, 80'000, 14, 10, 1'700'000'000'000'000'000},
                    CaptureShape{"BurstsAcrossZero", 2, 20'000, 30, 8, -200'000'000'000},
                    CaptureShape{"ManyTies", 2, 12'000, 1, 2, 0, Arrival::Shuffled, 3000},
                    CaptureShape{"NestedByEnd", 2, 30'000, 8, 16, 0, Arrival::ByEnd, 1000},
                    CaptureShape{"FlushedOften", 2, 6000, 10, 10, 0, Arrival::ByEnd, 5},
                    CaptureShape{"ShuffledOverTwoSortPasses", 1, 24'000, 10, 12, 0, Arrival::Shuffled, 20},
                    CaptureShape{"ManyStreams", 700, 14'000, 10, 12}),
    [](const auto& shape) { return shape.param.name; });

TEST(Rows, KernelsThatOverlapOnAStreamAreBothDrawnSelectedAndCounted) {
    const ScratchFolder folder;
    TraceBuilder builder(folder / "a.lsc");
    const TrackId stream = builder.addTrack({TrackKind::Stream});
    builder.addEvent(stream,
                     {.start = 150, .end = 300, .name = builder.intern("b"), .kind = EventKind::Kernel});
    builder.addEvent(stream,
                     {.start = 100, .end = 200, .name = builder.intern("a"), .kind = EventKind::Kernel});
    builder.finish();

    const auto trace = openTrace(folder / "a.lsc");
    const std::vector<DrawItem> items = trace->drawList(stream, {0, 400}, 100);
    ASSERT_EQ(items.size(), 2U);
    EXPECT_EQ(items[0].row, 0);
    EXPECT_EQ(items[1].row, 1);
    EXPECT_EQ(trace->text(trace->hitTest(stream, 0, 175, 0).value().name), "a");
    EXPECT_EQ(trace->text(trace->hitTest(stream, 1, 175, 0).value().name), "b");
    EXPECT_EQ(trace->text(trace->hitTest(stream, 1, 140, 10).value().name), "b");
    EXPECT_FALSE(trace->hitTest(stream, 1, 139, 10));
    EXPECT_EQ(trace->totals().byName.at(0).total + trace->totals().byName.at(1).total, 250);
    EXPECT_EQ(trace->totals().busy, 200);
}

TEST(Rows, EventsPastTheLastRowShareItAndAreAllDrawn) {
    const ScratchFolder folder;
    TraceBuilder builder(folder / "a.lsc");
    const TrackId thread = builder.addTrack({TrackKind::Thread});
    for (Time start = 0; start < 10'000; ++start) builder.addEvent(thread, {start, 1'000'000});
    builder.finish();

    const auto trace = openTrace(folder / "a.lsc");
    EXPECT_EQ(trace->rowCount(thread), 1024U);
    const std::vector<DrawItem> items = trace->drawList(thread, trace->span(), 1000);
    std::uint64_t drawn = 0;
    for (const DrawItem& item : items) drawn += item.count;
    EXPECT_EQ(drawn, 10'000U);
    EXPECT_LT(items.size(), 1100U);
}

TEST(Trace, ThreadsReadItAtOnce) {
    const ScratchFolder folder;
    const RandomCapture capture(folder / "a.lsc", {"", 2, 30'000, 8, 12, 0, Arrival::ByEnd, 999});
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (std::uint32_t i = 0; i < 4; ++i) {
        threads.emplace_back([&, i] {
            EXPECT_TRUE(sameEvents(eventsOf(*capture.trace, TrackId{i % 2}), capture.tracks[i % 2]));
        });
    }
}

TEST(Trace, UnknownIdsGivePlaceholders) {
    const ScratchFolder folder;
    TraceBuilder(folder / "empty.lsc").finish();
    const auto trace = openTrace(folder / "empty.lsc");
    const TrackId track{77};
    EXPECT_EQ(trace->warnings(), std::vector<std::string>{});
    EXPECT_EQ(trace->span(), (TimeRange{0, 0}));
    EXPECT_EQ(trace->text(StringId{77}), "(name lost)");
    EXPECT_EQ(trackTitle(trace->track(track)), "Unknown track");
    EXPECT_TRUE(trace->drawList(track, {}, 100).empty());
    EXPECT_FALSE(trace->hitTest(track, 0, INT64_MIN, INT64_MAX));
    EXPECT_EQ(trace->kernel(KernelId{77}), Kernel{});
    EXPECT_EQ(trace->codeObject(CodeObjectId{77}), nullptr);
}

}  // namespace
}  // namespace lanescope::test
