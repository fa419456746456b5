// Several files, folders, and what is no trace.

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/import/open_files.h"
#include "core/lsc/trace_builder.h"
#include "core/trace/running_call.h"
#include "tests/e2e/formats/formats_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using enum EventKind;

class Opening : public FormatsTest {
protected:
    /// All ranks use the same process and correlation ids.
    std::filesystem::path rank(int number, std::string_view header, std::int64_t microseconds) const {
        return m_scratch.write(fmt::format("rank-{}.json", number),
                               fmt::format(R"({{{1} "distributedInfo": {{"rank": {0}}}, "traceEvents": [
            {{"ph":"X","cat":"cuda_runtime","name":"launch{0}","pid":4,"tid":4,"ts":{2},"dur":1,"args":{{"correlation":1}}}},
            {{"ph":"X","cat":"kernel","name":"k{0}","pid":0,"tid":7,"ts":{2}.5,"dur":2,"args":{{"correlation":1}}}}]}})",
                                           number, header, microseconds));
    }
};

TEST_F(Opening, RanksShareAClockAndKeepTheirOwnLinks) {
    const Opened opened =
        open({rank(0, R"("baseTimeNanoseconds": 1700000000000000000,)", 10),
              rank(1, R"("baseTimeNanoseconds": 1700000000000001000,)", 10), rank(2, "", 1700000000000005)});
    EXPECT_THAT(opened.list(Kernel), ElementsAre("k2 5500+2000", "k0 10500+2000", "k1 11500+2000"));
    EXPECT_EQ(opened.callOf("k0") + opened.callOf("k1") + opened.callOf("k2"), "launch0launch1launch2");
    EXPECT_EQ(opened.placeOf("launch1"), "Rank 1: Process 4 in rank-1.json/Thread 4");
    EXPECT_EQ(opened.name(opened.trace->kernelEventOf(opened.trace->launch(0)).value()), "k2");
    EXPECT_EQ(opened.summary().processes, 3);
    EXPECT_EQ(opened.summary().busyNs, 5000);
    EXPECT_THAT(opened.summary().warnings, IsEmpty());
}

TEST_F(Opening, AFileWithNoCommonClockStartsWithTheOthersAndSaysSo) {
    const Opened opened = open({rank(0, "", 10), rank(1, "", 30), rank(2, "", 9'000'000'000)});
    EXPECT_THAT(opened.list(Kernel), ElementsAre("k0 10500+2000", "k2 10500+2000", "k1 30500+2000"));
    EXPECT_THAT(opened.summary().warnings, ElementsAre(HasSubstr("'rank-2.json' has no clock in common")));
}

TEST_F(Opening, CapturesKeepTheirArgumentsBesideOtherFormats) {
    const std::filesystem::path capture = sourcePath("tests/fixtures/nvidia-opencl.lsc");
    const Opened alone = open({capture});
    const Opened both = open({rank(0, "", 10), capture, capture});
    EXPECT_EQ(both.summary().kernels, alone.summary().kernels + 1);
    EXPECT_EQ(both.arguments(1), alone.arguments(0));
    // The times at which it was queued move with it.
    const auto waitOf = [](const Opened& opened, std::uint64_t launch) {
        const PlacedEvent kernel = opened.trace->kernelEventOf(opened.trace->launch(launch)).value();
        return kernel.start - static_cast<Time>(opened.trace->details(kernel.id).values.at(0).bits);
    };
    EXPECT_EQ(waitOf(both, 1), waitOf(alone, 0));
}

TEST_F(Opening, ACallThatIsStillRunningMovesWithItsRank) {
    constexpr Time kUptime = 900'000'000'000;
    TraceBuilder builder(m_scratch / "stuck.lsc");
    builder.info().properties[property::kClockOrigin] = std::to_string(1700000000000000000 - kUptime);
    Track thread{TrackKind::Thread, builder.addTrack({TrackKind::Process}), 7};
    setRunningCall(thread, RunningCall{"ncclAllReduce", kUptime + 300});
    builder.addEvent(
        builder.addTrack(thread),
        {.start = kUptime + 100, .end = kUptime + 200, .name = builder.intern("last"), .kind = Call});
    builder.flush();

    const Opened opened =
        open({rank(0, R"("baseTimeNanoseconds": 1700000000000000000,)", 10), builder.partialPath()});
    const PlacedEvent last = opened.event("last");
    EXPECT_EQ(last.start, 100);
    const RunningCall running = runningCallOf(opened.trace->track(last.id.track)).value();
    EXPECT_EQ(running.name, "ncclAllReduce");
    EXPECT_EQ(running.start, 300);
}

TEST_F(Opening, AFolderGivesEachRunOnceAndPassesOverTheRest) {
    std::filesystem::create_directory(m_scratch / "host");
    const std::string table = "Kernel_Name,Start_Timestamp,End_Timestamp\nfrom a table,10,20\n";
    m_scratch.write("host/7_kernel_trace.csv", table);
    m_scratch.write("host/8_kernel_trace.csv", table);
    m_scratch.write("host/8_kernel_stats.csv", "Name,Calls,TotalDurationNs\nf,1,10\n");
    std::filesystem::rename(rank(0, "", 1), m_scratch / "result.json");
    m_scratch.write("result.csv", table);
    m_scratch.write("notes.txt", "Tuesday's runs");
    m_scratch.write("settings.json", R"({"jobs": []})");
    const Opened opened = open({m_scratch.path()});
    EXPECT_THAT(opened.list(Kernel), ElementsAre("from a table 10+10", "from a table 10+10", "k0 1500+2000"));
    EXPECT_THAT(opened.summary().warnings,
                ElementsAre(HasSubstr("'result.csv' is left out, as the same run as 'result.json'")));
}

TEST_F(Opening, AGzipFileThatIsCutGivesWhatCameBefore) {
    std::string text = "[";
    for (int i = 1; i <= 20'000; ++i)
        text += fmt::format(R"({{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":{},"dur":1}},)", i);
    std::filesystem::resize_file(gzip("cut", text), std::filesystem::file_size(gzip("whole", text)) / 2);
    const Summary summary = open({m_scratch / "cut"}).summary();
    EXPECT_GT(summary.kernels, 8000);
    EXPECT_THAT(summary.warnings, Contains(HasSubstr("The gzip data ends early")));
}

TEST_F(Opening, SaysWhatToDoWithWhatIsNoTrace) {
    EXPECT_THAT(refusalOf(m_scratch.path()), HasSubstr("a folder with no trace"));
    EXPECT_THAT(refusalOf(m_scratch.write("run.nsys-rep", "closed")), HasSubstr("nsys export --type sqlite"));
    EXPECT_THAT(refusalOf(m_scratch.path()), HasSubstr("nsys export --type sqlite"));
    EXPECT_THAT(refusalOfText("Name,Calls,TotalDurationNs\nf,1,10\n"), HasSubstr("table of totals"));
    EXPECT_THAT(refusalOfText("PK\x03\x04..."), HasSubstr("zip"));
    EXPECT_THAT(refusalOfText("version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
    EXPECT_THAT(refusalOf(m_scratch.write("atomtypes.atp", "  O  15.9994 ; oxygen\n")),
                HasSubstr("not a trace"));
    EXPECT_THAT(refusalOfText("\n\nA letter that starts with empty lines.\n"), HasSubstr("not a trace"));
}

TEST_F(Opening, TellsItsProgressAndStopsWhenAsked) {
    std::string text = "[";
    for (int i = 1; i <= 100'000; ++i)
        text += fmt::format(R"({{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":{},"dur":1}},)", i);
    const std::vector<std::filesystem::path> paths{m_scratch.write("long.json", text), rank(0, "", 1)};
    std::vector<double> shares;
    openFiles(paths, {.progress = [&](double share) { shares.push_back(share); }});
    EXPECT_GT(shares.size(), 5);
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    for (const double limit : {0.0, shares.at(2), shares.at(shares.size() / 2)}) {
        std::stop_source stop;
        const auto stopThere = [&](double share) {
            if (share >= limit) stop.request_stop();
        };
        EXPECT_THROW(openFiles(paths, {.stop = stop.get_token(), .progress = stopThere}), Cancelled) << limit;
    }
}

}  // namespace
}  // namespace lanescope::test
