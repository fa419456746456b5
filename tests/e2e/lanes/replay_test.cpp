#include "core/replay/replay.h"

#include "core/base/files.h"
#include "tests/e2e/lanes/recording_test.h"
#include "tests/support/marked_line.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Verdict = ReplayResult::Verdict;

class Replay : public RecordingTest {
protected:
    /// The results of all the launches of one case.
    std::vector<ReplayResult> replayAll(const std::string& name, const ReplayOptions& options = {}) {
        const auto trace = record("replayed", name);
        std::vector<ReplayResult> results;
        results.reserve(trace->launchCount());
        for (std::uint64_t i = 0; i < trace->launchCount(); ++i) results.push_back(replay(trace, i, options));
        return results;
    }

    static ReplayOptions withCode(const std::string& file) {
        return {.code = readFile(buildPath("tests/code/" + file))};
    }
};
INSTANTIATE_FOR_HIP_RUNTIMES(Replay);

void expectAllMatch(const std::vector<ReplayResult>& results, std::size_t count) {
    EXPECT_EQ(results.size(), count);
    for (const ReplayResult& result : results) EXPECT_EQ(result.matches, true) << result.message;
}

// Into the middle of device and pinned memory, a literal 1, inside plain and packed structs, and down a list.
TEST_P(Replay, FollowsPointersWhereverTheyAre) {
    expectAllMatch(replayAll("pointers"), 5);
}

TEST_P(Replay, RestoresConstantsAndGlobals) {
    expectAllMatch(replayAll("globals"), 2);
}

TEST_P(Replay, RefusesWhatTheDumpCannotHold) {
    const auto results = replayAll("unsaved");
    ASSERT_EQ(results.size(), 4);
    for (const ReplayResult& result : results) {
        EXPECT_EQ(result.verdict, Verdict::Refused) << result.message;
        EXPECT_EQ(result.matches, std::nullopt);
    }
    EXPECT_THAT(results[0].message, HasSubstr("memory that the dump does not hold"));
    EXPECT_THAT(results[1].message, AllOf(HasSubstr("argument 'shifted'"), HasSubstr("no saved memory")));
    EXPECT_THAT(results[2].message, AllOf(HasSubstr("argument 'out'"), HasSubstr("malloc")));
    EXPECT_THAT(results[3].message, AllOf(HasSubstr("argument 'out'"), HasSubstr("clock")));
}

TEST_P(Replay, TellsWhichKernelsDependOnOrder) {
    const auto results = replayAll("order", {.checkOrder = true});
    ASSERT_EQ(results.size(), 2);
    EXPECT_EQ(results[0].matches, true) << results[0].message;
    EXPECT_EQ(results[0].dependsOnOrder, false);
    EXPECT_EQ(results[1].dependsOnOrder, true);
    // Had several threads shared the recorded launch, they would have drawn its tickets in another order.
    EXPECT_EQ(results[1].matches, true) << results[1].message;
}

TEST_P(Replay, PrintsWhatTheRuntimePrinted) {
    const auto results = replayAll("speak");
    // The kernel stores what printf returns.
    expectAllMatch(results, 1);
    EXPECT_THAT(m_recording.out, HasSubstr("1: ab    |+1.23e+03|0x10000000000|  -7|z%\n"));
    EXPECT_EQ(results.at(0).output, m_recording.out);
}

TEST_P(Replay, ReproducesTheFaultThatEndedTheProgram) {
    const ReplayResult assertion = replayAll("assert").at(0);
    const std::string line = std::to_string(markedLine("tests/e2e/lanes/replay_kernels.hip", "ASSERT"));
    EXPECT_EQ(assertion.verdict, Verdict::Faulted);
    EXPECT_THAT(assertion.message, HasSubstr("replay_kernels.hip:" + line));
    EXPECT_THAT(assertion.output, HasSubstr("in[0] == 1"));

    const ReplayResult wild = replayAll("wild").at(0);
    EXPECT_EQ(wild.verdict, Verdict::Faulted);
    EXPECT_THAT(wild.message, HasSubstr("argument 'flag' (0x8)"));
}

TEST_P(Replay, RunsOtherCodeOnTheRecordedInput) {
    const ReplayOptions changed = withCode("replayed_changed.co");
    const auto results = replayAll("pointers", changed);
    ASSERT_EQ(results.size(), 5);
    EXPECT_EQ(results[0].verdict, Verdict::Differs);
    ASSERT_EQ(results[0].differences.size(), 1);
    const RegionDifference& difference = results[0].differences[0];
    EXPECT_EQ(difference.name, "argument 'inside' (device allocation 1)");
    EXPECT_EQ(difference.differingBytes, 16);
    EXPECT_THAT(difference.firstWords.at(0), testing::FieldsAre(4 * 92, 1, 2));
    EXPECT_EQ(results[1].matches, true) << results[1].message;

    // Its variables lie elsewhere, and an argument holds the recorded address of one.
    expectAllMatch(replayAll("globals", changed), 2);
}

TEST_P(Replay, RunsVersion5CodeWithTheDeviceLibraries) {
    if (!std::filesystem::exists(buildPath("tests/code/replayed_v5")))
        GTEST_SKIP() << "This needs Debian's ROCm.";
    const ReplayOptions version5 = withCode("replayed_v5");
    const ReplayResult shape = replayAll("order", version5).at(0);
    EXPECT_EQ(shape.matches, true) << shape.message;
    const ReplayResult speak = replayAll("speak", version5).at(0);
    EXPECT_EQ(speak.output, m_recording.out) << speak.message;
}

TEST_P(Replay, SaysHowToDumpALaunchThatWasNot) {
    const auto trace = record("replayed", "pointers", "--dump=chase");
    EXPECT_EQ(replay(trace, 3).matches, true);
    EXPECT_THAT(replay(trace, 0).message, AllOf(HasSubstr("Launch 0 was not dumped"), HasSubstr("--dump")));
    EXPECT_EQ(replay(trace, 5).verdict, Verdict::Refused);
}

}  // namespace
}  // namespace lanescope::test
