// The kernels of graphs, held against what they themselves wrote down as they ran.

#include <cstring>
#include <sstream>

#include "tests/e2e/recorder/recording.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Graphs : public RecorderTest {
protected:
    Recording scenario(const std::string& name, const std::string& parameter = "",
                       const Strings& flags = {}) const {
        return record({program("recorder_graphs"), name, parameter}, flags);
    }
};

int tagOf(const Launch& launch) {
    int tag = -1;
    if (launch.arguments.size() >= sizeof tag) std::memcpy(&tag, launch.arguments.data(), sizeof tag);
    return tag;
}

/// Each kernel that ran is one launch, with the tag that it was given and times around the one that it saw.
void expectTheTruth(const Recording& recording, std::size_t kernels) {
    std::multimap<int, Time> ran;
    std::istringstream lines(recording.run.out);
    for (std::pair<int, Time> entry; lines >> entry.first >> entry.second;) ran.insert(entry);
    ASSERT_EQ(ran.size(), kernels);

    const Trace& trace = *recording.trace;
    ASSERT_EQ(trace.launchCount(), kernels);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), kernels);
    for (std::uint64_t n = 0; n < kernels; ++n) {
        const Launch launch = trace.launch(n);
        const PlacedEvent kernel = trace.kernelEventOf(launch).value();
        EXPECT_EQ(recording.name(trace.callOf(launch).value()), "hipGraphLaunch");
        const auto [first, last] = ran.equal_range(tagOf(launch));
        const auto isInside = [&](const auto& entry) {
            return entry.second >= kernel.start && entry.second <= kernel.end;
        };
        EXPECT_EQ(std::count_if(first, last, isInside), 1) << "Launch " << n << " has tag " << tagOf(launch);
    }
}

TEST_P(Graphs, LinksAHundredKernelsOfThreeNamesToTheirCall) {
    const Recording recording = scenario("captured");
    expectTheTruth(recording, 200);
    EXPECT_THAT(recording.arguments(101), ElementsAre("int tag=3", HasSubstr("log=device allocation 1+0")));

    Strings expected{"Fill"};
    for (int i = 0; i < 100; ++i)
        expected.push_back("void step<" + std::to_string(i % 3 + 1) + ">(int, Log*)");
    ASSERT_EQ(recording.calls("hipGraphLaunch").size(), 2);
    for (const PlacedEvent& call : recording.calls("hipGraphLaunch")) {
        Strings names;
        for (const PlacedEvent& work : recording.trace->workOf(call)) names.push_back(recording.name(work));
        EXPECT_EQ(names, expected);
    }
}

TEST_P(Graphs, GivesEachKernelItsOwnTimesAtEveryLaunch) {
    expectTheTruth(scenario("repeated"), 350);
}

TEST_P(Graphs, TellsApartKernelsOfOneNameOnParallelBranches) {
    expectTheTruth(scenario("tangled", "1"), 100);
}

TEST_P(Graphs, FollowsChildGraphs) {
    expectTheTruth(scenario("children"), 16);
}

TEST_P(Graphs, FollowsClonesAndUpdates) {
    expectTheTruth(scenario("updates"), 23);
}

TEST_P(Graphs, ShowsWhatAChildGraphRanAfterAnUpdate) {
    expectTheTruth(scenario("updated-children"), 4);
}

TEST_P(Graphs, FollowsDisabledNodesAndGenericUpdates) {
    if (!runtimeHas("hipGraphExecNodeSetParams")) GTEST_SKIP() << "This runtime has neither.";
    expectTheTruth(scenario("newer-updates"), 19);
}

TEST_P(Graphs, TakesModuleKernelsAndPackedArguments) {
    expectTheTruth(scenario("modules", moduleFile()), 2);
}

TEST_P(Graphs, MemoryNodesAllocateAtEachLaunch) {
    if (!runtimeHas("hipGraphAddMemAllocNode")) GTEST_SKIP() << "This runtime has no memory nodes.";
    const Recording recording = scenario("memory-nodes");
    expectTheTruth(recording, 4);
    EXPECT_THAT(recording.arguments(2).at(2), HasSubstr("device allocation 4+4"));
    EXPECT_THAT(recording.arguments(3).at(2), HasSubstr("device allocation 5+8"));

    const PlacedEvent launch = recording.calls("hipGraphLaunch").at(1);
    const AllocationLifetime temporary = recording.trace->allocation(3).value();
    const AllocationLifetime result = recording.trace->allocation(4).value();
    EXPECT_EQ(recording.trace->allocationCount(), 5);
    EXPECT_EQ(temporary.allocation.size, 400);
    EXPECT_GE(temporary.allocated, launch.start);
    EXPECT_LE(temporary.freed.value(), launch.end);
    EXPECT_GE(result.freed.value(), recording.calls("hipFree").at(1).start);
}

TEST_P(Graphs, TracksWhatACapturingStreamAllocatesWithOrWithoutMemoryNodes) {
    const Recording recording = scenario("allocated-in-capture");
    EXPECT_EQ(recording.trace->allocationCount(), 2);
    EXPECT_THAT(recording.arguments(0).at(2), HasSubstr("device allocation 2+4"));
}

TEST_P(Graphs, KeepsTheArgumentsOfAGraphBuiltWhileOff) {
    const Recording recording = scenario("built-while-off");
    expectTheTruth(recording, 3);
    EXPECT_EQ(recording.events(EventKind::Fill).size(), 2) << "The program's first, and the graph's second.";
}

TEST_P(Graphs, TimesAllThatIsRecordedWhenSwitchedWithWorkInFlight) {
    const Recording recording = scenario("switched-in-flight", "", {"--paused"});
    EXPECT_GT(recording.events(EventKind::Pause).size(), 100);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), recording.trace->launchCount());
    EXPECT_EQ(recording.untimed(EventKind::Kernel) + recording.untimed(EventKind::Copy), 0);
}

TEST_P(Graphs, DumpsOnlyTheChosenKernels) {
    const Recording recording = scenario("captured", "", {"--dump=step<2>", "--launches", "100-103"});
    expectTheTruth(recording, 200);
    const Trace& trace = *recording.trace;
    EXPECT_EQ(trace.dumpCount(), 1);
    const DumpRegion log = trace.dumpOf(trace.launch(101)).value().regions.at(0);
    EXPECT_NE(log.before, log.after.value());
}

TEST_P(Graphs, RunsTheSameKernelsNodeByNode) {
    expectTheTruth(scenario("tangled", "1", {"--dump"}), 100);
    expectTheTruth(scenario("children", "", {"--dump"}), 16);
    expectTheTruth(scenario("updated-children", "", {"--dump"}), 4);
    expectTheTruth(scenario("modules", moduleFile(), {"--dump"}), 2);
    if (runtimeHas("hipGraphExecNodeSetParams"))
        expectTheTruth(scenario("newer-updates", "", {"--dump"}), 19);
    const Recording updated = scenario("updates", "", {"--dump"});
    expectTheTruth(updated, 23);
    EXPECT_EQ(updated.trace->dumpOf(updated.trace->launch(0)).value().skipped, "");
}

INSTANTIATE_FOR_HIP_RUNTIMES(Graphs);

}  // namespace
}  // namespace lanescope::test
