// Snapshots of a file that is still being written.

#include <gtest/gtest.h>

#include <fstream>
#include <thread>

#include "core/base/files.h"
#include "core/lsc/live_reader.h"
#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/trace/random_capture.h"

namespace lanescope::test {
namespace {

namespace fs = std::filesystem;

using Snapshot = std::shared_ptr<const Trace>;

void expectTracks(const Trace& trace, const std::vector<std::vector<PlacedEvent>>& tracks) {
    for (std::uint32_t number = 0; number < tracks.size(); ++number) {
        const TrackId track{number};
        ASSERT_TRUE(sameEvents(eventsOf(trace, track), tracks[number])) << "track " << number;
        if (tracks[number].empty()) continue;
        const PlacedEvent& middle = tracks[number][tracks[number].size() / 2];
        EXPECT_EQ(trace.details(middle.id).values.at(0).bits, RandomCapture::valueOf(middle));
    }
    EXPECT_EQ(trace.warnings(), std::vector<std::string>{});
}

class Live : public testing::TestWithParam<CaptureShape> {};

TEST_P(Live, EachSnapshotHoldsWhatWasWrittenAndStaysSo) {
    const ScratchFolder folder;
    std::unique_ptr<LiveReader> reader;
    std::vector<Snapshot> snapshots;
    std::vector<std::vector<PlacedEvent>> early;
    const RandomCapture capture(folder / "a.lsc", GetParam(), [&](const RandomCapture& sofar) {
        if (!reader) reader = LiveReader::open(folder / "a.lsc.partial");
        snapshots.push_back(reader->update());
        expectTracks(*snapshots.back(), sofar.tracks);
        if (snapshots.size() == 3) early = sofar.tracks;
        if (snapshots.size() > 4) snapshots[snapshots.size() - 2].reset();
    });
    expectTracks(*snapshots[2], early);

    const Trace& last = *snapshots.back();
    const Trace& finished = *capture.trace;
    EXPECT_TRUE(last.totals().byName == finished.totals().byName);
    EXPECT_EQ(last.totals().span, finished.totals().span);
    for (std::uint32_t number = 0; number < GetParam().tracks; ++number) {
        const TrackId track{number};
        EXPECT_EQ(last.rowCount(track), finished.rowCount(track));
        for (const int pixels : {3, 200, 5000})
            EXPECT_TRUE(last.drawList(track, {}, pixels) == finished.drawList(track, {}, pixels));
        EXPECT_TRUE(last.drawList(track, last.span(), 700) == finished.drawList(track, last.span(), 700));
    }
    EXPECT_FALSE(reader->isBeingWritten());
    EXPECT_EQ(reader->currentPath(), folder / "a.lsc");
}

INSTANTIATE_TEST_SUITE_P(
    Shapes, Live,
    testing::Values(CaptureShape{"ThreeLevels", 1, 90'000, 14, 10, 1'700'000'000'000, Arrival::ByEnd, 9000},
                    CaptureShape{"ManyTies", 2, 12'000, 1, 2, 0, Arrival::Shuffled, 2000},
                    CaptureShape{"NestedByEnd", 2, 40'000, 8, 22, 0, Arrival::ByEnd, 2500},
                    CaptureShape{"FlushedOften", 1, 900, 10, 10, 0, Arrival::ByEnd, 3},
                    CaptureShape{"Tangled", 1, 15'000, 10, 12, 0, Arrival::Shuffled, 375},
                    CaptureShape{"ManyStreams", 200, 4000, 10, 12, 0, Arrival::ByStart, 800}),
    [](const auto& shape) { return shape.param.name; });

class LiveFile : public testing::Test {
protected:
    void addCalls(int count) {
        for (int i = 0; i < count; ++i, now += 10)
            builder.addEvent(thread, {.start = now, .end = now + 5, .kind = EventKind::Call});
        builder.flush();
    }

    ScratchFolder folder;
    TraceBuilder builder{folder / "a.lsc"};
    TrackId thread = builder.addTrack({TrackKind::Thread});
    std::unique_ptr<LiveReader> reader = LiveReader::open(builder.partialPath());
    Time now = 100;
};

TEST_F(LiveFile, IsNeitherChangedNorLockedAndGivesNothingTwice) {
    addCalls(10);
    const Bytes before = readFile(builder.partialPath());
    EXPECT_EQ(reader->update()->eventCount(), 10U);
    EXPECT_EQ(reader->update(), nullptr);
    EXPECT_TRUE(reader->isBeingWritten());
    EXPECT_EQ(reader->currentPath(), builder.partialPath());
    EXPECT_EQ(readFile(builder.partialPath()), before);

    builder.updateTrack(thread, {TrackKind::Thread, {}, 7, "worker"});
    builder.flush();
    EXPECT_EQ(reader->update()->track(thread).name, "worker");
}

TEST(LiveEnd, AnAbandonedFileCanStillBeCarriedOn) {
    const ScratchFolder folder;
    const fs::path partial = folder / "a.lsc.partial";
    TraceBuilder(folder / "a.lsc").flush();
    const auto reader = LiveReader::open(partial);
    EXPECT_FALSE(reader->isBeingWritten());
    EXPECT_EQ(reader->currentPath(), partial);
    TraceBuilder(partial, folder / "a.lsc").finish();
    EXPECT_EQ(reader->currentPath(), folder / "a.lsc");

    EXPECT_EQ(LiveReader::open(partial), nullptr);
    std::ofstream(partial)
        << "This is no capture, though it is long enough to hold the first section of one.";
    EXPECT_EQ(LiveReader::open(partial), nullptr);
}

TEST_F(LiveFile, ASectionThatIsHalfWrittenWaits) {
    addCalls(5);
    addCalls(5);
    const Bytes whole = readFile(builder.partialPath());
    const fs::path copy = folder / "copy.partial";
    std::ofstream out(copy, std::ios::binary);
    std::unique_ptr<LiveReader> slow;
    std::vector<std::uint64_t> counts;
    for (const std::byte next : whole) {
        out.put(static_cast<char>(next)).flush();
        if (!slow) slow = LiveReader::open(copy);
        if (const Snapshot trace = slow ? slow->update() : nullptr) counts.push_back(trace->eventCount());
    }
    EXPECT_EQ(counts, (std::vector<std::uint64_t>{0, 5, 10}));
}

TEST_F(LiveFile, LaunchesAndTheirDataAreThereAndRunningKernelsAreNotUntimed) {
    const Bytes image(700'000, std::byte{7});
    const KernelId kernel = builder.addKernel({"k", "k", builder.addCodeObject({builder.addBlob(image)})});
    builder.addLaunch({.callTime = 50, .correlation = 2, .kernel = kernel, .stream = thread});
    builder.addDump({.correlation = 2, .skipped = "first"});
    builder.flush();
    const Snapshot first = reader->update();
    EXPECT_TRUE(first->totals().byName.empty());

    builder.addLaunch({.callTime = 40, .correlation = 1, .kernel = kernel, .stream = thread});
    builder.addDump({.correlation = 2, .skipped = "second"});
    builder.flush();
    const Snapshot second = reader->update();
    EXPECT_EQ(first->dumpOf(first->launch(0)).value().skipped, "first");
    EXPECT_EQ(second->dumpOf(second->launch(1)).value().skipped, "second");
    EXPECT_EQ(second->readBlob(second->codeObject(second->kernel(kernel).codeObject)->image), image);
}

TEST_F(LiveFile, ARecordThatComesVeryLateWaitsAFewUpdates) {
    constexpr int kCalls = 600'000;
    addCalls(kCalls);
    EXPECT_EQ(reader->update()->eventCount(), kCalls);
    builder.addEvent(thread, {.start = 0, .end = now, .kind = EventKind::Marker});
    builder.flush();
    EXPECT_EQ(reader->update(), nullptr);
    Snapshot trace;
    while (reader->hasLateRecords()) trace = reader->update();
    EXPECT_EQ(trace->event({thread, 0}).value().kind, EventKind::Marker);
    EXPECT_EQ(trace->event({thread, kCalls}).value().row, 1);
}

TEST_F(LiveFile, IsReadWhileAnotherThreadWritesIt) {
    constexpr std::uint64_t kCalls = 100'000;
    const std::jthread writer([this] {
        for (std::uint64_t added = 0; added < kCalls; added += 500) addCalls(500);
        builder.finish();
    });
    for (std::uint64_t count = 0; count < kCalls;) {
        const Snapshot trace = reader->update();
        if (!trace || trace->eventCount() == 0) continue;
        count = trace->eventCount();
        ASSERT_EQ(trace->event({thread, count - 1}).value().start, 90 + 10 * static_cast<Time>(count));
    }
}

}  // namespace
}  // namespace lanescope::test
