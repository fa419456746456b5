#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>

#include "core/analysis/summary.h"
#include "core/lsc/cache.h"
#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/heap.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/trace/random_capture.h"
#include "tests/unit/trace/sample_capture.h"

namespace lanescope::test {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMiB = 1 << 20;

Bytes randomBytes(std::size_t size) {
    std::mt19937_64 random(size);
    Bytes bytes(size);
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
    return bytes;
}

/// Makes writes past a size fail, as on a full disk.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t size) : m_handler(std::signal(SIGXFSZ, SIG_IGN)) {
        ::getrlimit(RLIMIT_FSIZE, &m_before);
        const rlimit limit{size, m_before.rlim_max};
        ::setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~FileSizeLimit() {
        ::setrlimit(RLIMIT_FSIZE, &m_before);
        std::signal(SIGXFSZ, m_handler);
    }

private:
    sighandler_t m_handler;
    rlimit m_before{};
};

class Builder : public testing::Test {
protected:
    /// Each is later than the last.
    void addCalls(TraceBuilder& builder, int count) {
        if (builder.tracks().empty()) builder.addTrack({TrackKind::Thread});
        const StringId name = builder.intern("call");
        for (int i = 0; i < count; ++i, now += 10)
            builder.addEvent(TrackId{0},
                             {.start = now, .end = now + 5, .name = name, .kind = EventKind::Call});
    }

    ScratchFolder folder;
    fs::path output = folder / "out.lsc";
    fs::path partial = folder / "out.lsc.partial";
    Time now = 0;
};

TEST_F(Builder, AnExistingFileIsReplacedOnlyByAFinishedOne) {
    folder.write("out.lsc", "earlier");
    fs::permissions(output, fs::perms::owner_read | fs::perms::owner_write);
    TraceBuilder(output).abandon();
    EXPECT_FALSE(fs::exists(partial));
    TraceBuilder(output).flush();
    EXPECT_EQ(folder.read("out.lsc"), "earlier");

    TraceBuilder builder(output);
    addCalls(builder, 3);
    builder.finish();
    EXPECT_EQ(openTrace(output)->eventCount(), 3U);
    EXPECT_FALSE(fs::exists(partial));
    EXPECT_EQ(fs::status(output).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Builder, AnEarlierPartialFileIsKeptUntilANewCaptureIsFinished) {
    folder.write("out.lsc.partial", "earlier");
    TraceBuilder(output).abandon();
    EXPECT_EQ(folder.read("out.lsc.partial"), "earlier");

    TraceBuilder builder(output);
    EXPECT_EQ(folder.read("out.lsc.partial.old"), "earlier");
    builder.finish();
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Builder, AnOutputThatIsALinkStaysOne) {
    fs::create_symlink(folder.write("target.lsc", "earlier"), output);
    TraceBuilder(output).finish();
    EXPECT_TRUE(fs::is_symlink(output));
    EXPECT_EQ(openTrace(folder / "target.lsc")->eventCount(), 0U);
}

TEST_F(Builder, AnUnwritableOutputGetsOneSentence) {
    const auto expectRefusal = [](const fs::path& path, const std::string& cause) {
        EXPECT_EQ(
            errorOf([&] { const TraceBuilder refused(path); }),
            "Cannot write '" + path.string() + "': " + cause + "; choose another place for the output.");
    };
    expectRefusal(folder / "absent/out.lsc", "its folder does not exist");
    expectRefusal(folder.path(), "it is a folder");
    const TraceBuilder first(output);
    expectRefusal(output, "another recording is writing it");
}

TEST_F(Builder, APartialFileOpensAsASnapshotWhileItGrows) {
    TraceBuilder builder(output);
    addCalls(builder, 10);
    builder.flush();
    const auto early = openTrace(partial);
    addCalls(builder, 10);
    builder.flush();
    EXPECT_EQ(openTrace(partial)->eventCount(), 20U);
    builder.finish();
    EXPECT_EQ(eventsOf(*early, TrackId{0}).size(), 10U);
    EXPECT_EQ(early->warnings().size(), 1U);
}

TEST_F(Builder, AnIdleRecordingDoesNotGrow) {
    TraceBuilder builder(output);
    builder.flush();
    const auto size = fs::file_size(partial);
    builder.flush();
    EXPECT_EQ(fs::file_size(partial), size);
}

TEST_F(Builder, ALongRecordingTakesNoMoreMemoryThanAShortOne) {
    constexpr int kBlocks = 10'000;
    TraceBuilder builder(output);
    const auto heapAfterMoreBlocks = [&] {
        for (int block = 0; block < kBlocks; ++block) {
            addCalls(builder, 1);
            builder.publish();
        }
        return heapBytes();
    };
    const std::size_t before = heapAfterMoreBlocks();
    EXPECT_LT(heapAfterMoreBlocks(), before + kMiB / 2);
    builder.finish();
    const auto events = eventsOf(*openTrace(output), TrackId{0});
    ASSERT_EQ(events.size(), 2 * kBlocks);
    for (std::size_t i = 0; i < events.size(); ++i) ASSERT_EQ(events[i].start, 10 * i);
}

TEST_F(Builder, AnotherBuilderCarriesOnFromTheLastFlush) {
    const Bytes state = randomBytes(100);
    Blob blob;
    {
        TraceBuilder builder(output);
        builder.info().spoolFolder = "spool";
        blob = builder.addBlob(state);
        addCalls(builder, 10);
        builder.flush(state);
        EXPECT_FALSE(readCheckpoint(partial)) << "A builder is writing it.";
        // Enough to be written without a flush.
        addCalls(builder, 20'000);
    }
    EXPECT_GT(openTrace(partial)->eventCount(), 10U);
    const Checkpoint checkpoint = readCheckpoint(partial).value();
    EXPECT_EQ(checkpoint.state, state);
    EXPECT_EQ(checkpoint.info.spoolFolder, "spool");
    {
        TraceBuilder builder(partial, partial);
        EXPECT_EQ(builder.addBlob(state), blob);
        EXPECT_NE(builder.addBlob(randomBytes(5)).number, blob.number);
        addCalls(builder, 5);
        builder.finish();
    }
    const auto trace = openTrace(partial);
    EXPECT_EQ(summarize(*trace).calls, (std::map<std::string, std::uint64_t>{{"call", 15}}));
    EXPECT_EQ(trace->totals().byName.size(), 1U);
    EXPECT_EQ(trace->readBlob(blob), state);
    EXPECT_EQ(trace->warnings(), std::vector<std::string>{});
    EXPECT_FALSE(readCheckpoint(partial));
}

TEST_F(Builder, AFullDiskKeepsWhatWasStoredAndCountsTheRest) {
    folder.write("out.lsc", "earlier");
    TraceBuilder builder(output);
    addCalls(builder, 10);
    builder.flush();
    {
        const FileSizeLimit limit(fs::file_size(partial) + 50);
        addCalls(builder, 7);
        builder.flush();
    }
    addCalls(builder, 2);
    EXPECT_NE(builder.failure().find("What was stored until then is in"), std::string::npos);
    EXPECT_EQ(errorOf([&] { builder.finish(); }), builder.failure());
    EXPECT_EQ(folder.read("out.lsc"), "earlier");
    const Summary summary = summarize(*openTrace(partial));
    EXPECT_EQ(summary.apiCalls, 10U);
    EXPECT_EQ(summary.lost, 9U);
}

TEST_F(Builder, BuffersAreStoredOnceByContent) {
    const Bytes content = randomBytes(2 * kMiB + 17);
    Bytes edited = content;
    edited[kMiB + 5] ^= std::byte{1};

    TraceBuilder builder(output);
    const Blob original = builder.addBlob(content);
    BlobWriter writer = builder.beginBlob();
    for (std::size_t at = 0; at < content.size(); at += 100'001)
        writer.write(std::span(content).subspan(at, std::min<std::size_t>(100'001, content.size() - at)));
    EXPECT_EQ(writer.finish(), original);
    const Blob changed = builder.addBlob(edited);
    EXPECT_EQ(builder.addBlob({}), Blob{});
    builder.finish();
    EXPECT_LT(fs::file_size(output), content.size() + kMiB / 3) << "The edit costs one chunk.";

    const auto trace = openTrace(output);
    EXPECT_TRUE(trace->readBlob(original) == content);
    EXPECT_TRUE(trace->readBlob(changed) == edited);
    Bytes piece(100);
    trace->readBlob(changed, kMiB - 50, piece);
    EXPECT_TRUE(std::ranges::equal(piece, std::span(edited).subspan(kMiB - 50, 100)));
    EXPECT_NE(errorOf([&] { trace->readBlob(changed, changed.size - 99, piece); }), "");
    EXPECT_NE(errorOf([&] { trace->readBlob(changed, kMiB); }), "");
    EXPECT_NE(errorOf([&] { trace->readBlob({changed.number, changed.size + 1}); }), "");
}

TEST_F(Builder, HugeValuesAreCutAndNeverSpoilTheFile) {
    const std::string text(5 * kMiB, 'x');
    TraceBuilder builder(output);
    const TrackId thread = builder.addTrack({TrackKind::Thread});
    const std::vector<Value> huge{Value::text(text), Value::number(7)};
    const std::vector<Value> many(2000, Value::number(1));
    for (Time time = 0; time < 300; ++time)
        builder.addEvent(thread, {time, time, 0, 0, builder.intern(time == 0 ? text : "")},
                         time < 3 ? huge : many);
    builder.addLaunch({.arguments = Bytes(5 * kMiB)});
    builder.info().command = {"program", text};
    builder.finish();

    const auto trace = openTrace(output);
    EXPECT_EQ(trace->text(trace->event({thread, 0}).value().name).size(), 4 * kMiB);
    EXPECT_EQ(trace->details({thread, 2}).values.at(0).bytes.size(), 4 * kMiB);
    EXPECT_EQ(trace->details({thread, 2}).values.at(1).bits, 7U);
    EXPECT_EQ(trace->details({thread, 299}).values.size(), 1024U);
    EXPECT_EQ(trace->launch(0).argumentsMissing, "Its arguments are too large to store.");
    EXPECT_EQ(trace->info().command, std::vector<std::string>{"program"});
    EXPECT_EQ(trace->warnings(), std::vector<std::string>{});
}

TEST_F(Builder, TheWidestTimesAndNumbersReadBack) {
    TraceBuilder builder(output);
    const TrackId stream = builder.addTrack({TrackKind::Stream});
    const Event widest{kMinTime + 1, kMaxTime - 1, UINT64_MAX, UINT64_MAX,     {},
                       {},           UINT32_MAX,   INT32_MIN,  EventKind::Copy};
    for (int i = 0; i < 3; ++i) builder.addEvent(stream, widest);
    builder.addEvent(stream, {kMaxTime - 1, kMaxTime - 1});
    builder.finish();

    const auto trace = openTrace(output);
    EXPECT_EQ(trace->event({stream, 2}).value(), widest);
    EXPECT_EQ(trace->drawList(stream, {INT64_MIN, INT64_MAX}, 1).size(), 4U);
    EXPECT_EQ(summarize(*trace).copyNs, INT64_MAX);
    EXPECT_EQ(summarize(*trace).busyNs, widest.duration());
}

TEST_F(Builder, LaunchesAreNumberedByCallTimeInWhateverOrderTheyCome) {
    constexpr std::uint64_t kLaunches = 10'000;
    TraceBuilder builder(output);
    for (std::uint64_t i = 0; i < kLaunches; ++i) {
        const std::uint64_t number = i * 7919 % kLaunches;
        builder.addLaunch({.callTime = static_cast<Time>(number), .correlation = kLaunches - number});
        if (number % 3 == 0) builder.addDump({kLaunches - number, 0, {}, "Earlier."});
        if (i % 300 == 0) builder.flush();
    }
    builder.addDump({kLaunches, 0, {}, "Later."});
    builder.finish();

    const auto trace = openTrace(output);
    for (std::uint64_t number = 0; number < kLaunches; number += 97) {
        const Launch launch = trace->launch(number);
        EXPECT_EQ(launch.correlation, kLaunches - number);
        EXPECT_EQ(trace->launchOf({.correlation = launch.correlation, .kind = EventKind::Kernel}), number);
        EXPECT_EQ(trace->dumpOf(launch).has_value(), number % 3 == 0);
    }
    EXPECT_EQ(trace->dumpOf(trace->launch(0)).value().skipped, "Later.");
    EXPECT_EQ(trace->dumpCount(), 3334U);
    EXPECT_EQ(errorOf([&] { trace->launch(kLaunches); }),
              "There is no launch 10000: the trace has launches 0 to 9999.");
}

TEST(Cache, DropsTheLeastRecentlyUsedToStayInItsBudget) {
    lsc::Cache cache(25'000);
    cache.insert({0, 1}, std::make_shared<int>(), 10'000);
    cache.insert({0, 2}, std::make_shared<int>(), 10'000);
    EXPECT_TRUE(cache.find({0, 1}));
    cache.insert({0, 3}, std::make_shared<int>(), 10'000);
    EXPECT_TRUE(cache.find({0, 1}));
    EXPECT_FALSE(cache.find({0, 2}));
    EXPECT_TRUE(cache.find({0, 3}));
}

}  // namespace
}  // namespace lanescope::test
