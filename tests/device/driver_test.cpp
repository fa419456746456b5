// A program that uses only the driver API. These tests run on a GPU, and on the stand-in of tests/e2e/cuda.

#include <csignal>

#include "tests/device/cuda_test.h"

namespace lanescope::test {
namespace {

using namespace testing;

using Driver = CudaTest;

TEST_F(Driver, RecordsCallsAndTheirWork) {
    const Recording recording = recordAndCompare(driver("basics"));
    const Trace& trace = *recording.trace;
    EXPECT_THAT(recording.callNames(),
                IsSupersetOf({"cuMemAlloc", "cuMemcpyHtoD", "cuMemsetD32", "cuMemFree"}));
    EXPECT_THAT(recording.values(recording.calls("cuMemAlloc").at(0)), Contains("bytesize=8"));
    const std::vector<PlacedEvent> launches = recording.calls("cuLaunchKernel");
    ASSERT_EQ(launches.size(), 3);
    EXPECT_TRUE(launches[2].has(EventFlags::Failed));
    EXPECT_EQ(trace.resultText(launches[2]), "CUDA_ERROR_INVALID_VALUE");

    ASSERT_EQ(trace.launchCount(), 2);
    EXPECT_THAT(recording.arguments(0), ElementsAre("int* total=device allocation 1+4", "int step=5"));
    EXPECT_THAT(recording.arguments(1), ElementsAre("int* total=device allocation 1+4", "int step=10"));
    EXPECT_EQ(trace.launch(1).dynamicLds, 64);
    const PlacedEvent kernel = trace.kernelEventOf(trace.launch(1)).value();
    EXPECT_EQ(recording.name(kernel), "addTwice(int*, int)");
    EXPECT_EQ(trace.callOf(kernel).value().id, launches[1].id);
    EXPECT_GT(kernel.start, launches[1].start);
    EXPECT_LT(kernel.end, recording.calls("cuMemFree").at(0).start);

    EXPECT_THAT(transfersOf(recording), ElementsAre("host to device 8", "device to host 4", "fill 8"));
    for (const EventKind kind : {EventKind::Kernel, EventKind::Copy, EventKind::Fill})
        EXPECT_EQ(recording.untimed(kind), 0);
    EXPECT_THAT(allocationsOf(recording), ElementsAre("device 8 freed"));
    EXPECT_THAT(trace.warnings(), IsEmpty());

    const Track& device = trace.track(trace.ancestor(kernel.id.track, TrackKind::Device).value());
    EXPECT_THAT(device.name, Not(IsEmpty()));
    EXPECT_THAT(device.properties, Contains(Pair(property::kPciAddress, MatchesRegex(".+:..:..\\.."))));
}

TEST_F(Driver, LeavesOutExcludedCallsAndFindsCallSites) {
    const Recording recording =
        record(driver("basics"), {{"--exclude", "cuMemAlloc|cuMemset", "--backtrace"}});
    const Trace& trace = *recording.trace;
    EXPECT_THAT(recording.calls("cuMemAlloc"), IsEmpty());
    EXPECT_THAT(trace.info().excluded, IsSupersetOf({Key("cuMemAlloc"), Key("cuMemsetD32")}));
    EXPECT_EQ(recording.arguments(0).at(0), "int* total=device allocation 1+4");
    EXPECT_EQ(recording.events(EventKind::Fill).size(), 1);

    const HostFrame* first = trace.callStack(trace.launch(0).stack).callSite();
    const HostFrame* second = trace.callStack(trace.launch(1).stack).callSite();
    ASSERT_TRUE(first && second);
    EXPECT_THAT(first->file, EndsWith("driver.cpp"));
    EXPECT_THAT(first->function, HasSubstr("launch"));
    EXPECT_THAT(second->function, HasSubstr("basics"));
    EXPECT_GT(second->line, first->line);
}

TEST_F(Driver, ListsTheKernelsOfAGraphOneByOne) {
    const Recording recording = record(driver("graph"), {{"--dump", "--launches", "0-0"}});
    EXPECT_THAT(countsByName(recording, EventKind::Kernel),
                ElementsAre(Pair("addOne(int*, int)", 34), Pair("addThrice(int*, int)", 33),
                            Pair("addTwice(int*, int)", 33)));
    EXPECT_EQ(recording.trace->workOf(recording.calls("cuGraphLaunch").at(0)).size(), 100);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(argumentOfEach(recording, 1), numbersFrom(0, 100));
    // The stand-in cannot clone a graph.
    EXPECT_THAT(dumpOf(recording, 0), AnyOf(Contains("4: 0"), ElementsAre(HasSubstr("node by node"))));
}

TEST_F(Driver, DumpsWhatAKernelCanReach) {
    const Recording recording = recordAndCompare(driver("reach"), {{"--dump"}});
    EXPECT_THAT(
        recording.arguments(0),
        ElementsAre("Views views={count=4, input=device allocation 1+0, output=device allocation 2+4}"));
    EXPECT_THAT(dumpOf(recording, 0),
                UnorderedElementsAre("16: 1 2 3 4", "20: 0 0 0 0 0 > 0 2 6 12 20", "factors: 2 3 4 5",
                                     "runs: 0 > 1", "hidden: 7 > 8"));
    EXPECT_THAT(dumpOf(recording, 1), IsSupersetOf({"16: 0 0 30 0", "20: 0 2 6 12 20 > 42 2 6 12 20"}));
    EXPECT_THAT(allocationsOf(recording), Contains("global factors 16"));
    // The dumps' own copies are not the program's.
    EXPECT_EQ(recording.events(EventKind::Copy).size(), 8);
    EXPECT_TRUE(recording.events(EventKind::Kernel).at(0).has(EventFlags::Disturbed));
}

TEST_F(Driver, DumpsMappedMemoryWithItsNeighbours) {
    const Recording recording = record(driver("mappings"), {{"--dump"}});
    EXPECT_EQ(recording.reported("value"), 3);
    EXPECT_THAT(allocationsOf(recording), Contains("device 2097152 freed").Times(3));
    EXPECT_THAT(allocationsOf(recording),
                AllOf(Contains("physical 2097152").Times(2), Contains("physical 2097152 freed")));
    const Strings dump = dumpOf(recording, 0);
    EXPECT_THAT(dump, Contains(StartsWith("2097152: ")).Times(3));
    EXPECT_THAT(dump, Contains("2097152: 1 1 1 1 1 > 1 1 3 1 1"));
}

TEST_F(Driver, KeepsContextsApart) {
    const Recording recording = record(driver("two-contexts"), {{"--dump"}});
    EXPECT_THAT(dumpOf(recording, 0), Contains("8: 20 0 > 22 0"));
    EXPECT_THAT(dumpOf(recording, 1), IsSupersetOf({"4: 1 > 4", "hidden: 7"}));
    EXPECT_THAT(allocationsOf(recording), IsSupersetOf({"device 4", "device 8 freed"}));
}

TEST_F(Driver, DoesNotDeadlockWithAKernelThatWaitsForTheHost) {
    const Recording recording = record(driver("wait-for-host"), {{"--dump"}, {"LANESCOPE_DUMP_WAIT=0.5"}});
    EXPECT_EQ(recording.reported("seen"), 42);
    EXPECT_THAT(dumpOf(recording, 0), Contains("4: 0 > ?").Times(2));
    EXPECT_THAT(dumpOf(recording, 1), ElementsAre(HasSubstr("earlier work did not finish")));
}

TEST_F(Driver, MarksACallThatNeverReturned) {
    const Recording recording = record(driver("never-return"), {.status = 128 + SIGALRM});
    const PlacedEvent last = recording.events(EventKind::Call).back();
    EXPECT_EQ(recording.name(last), "cuCtxSynchronize");
    EXPECT_TRUE(last.has(EventFlags::NeverReturned));
    EXPECT_EQ(recording.trace->launchCount(), 2);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 1)
        << "The kernel before the one that hangs has its times.";
}

TEST_F(Driver, TimesAgainAfterALongPause) {
    const Recording recording = record(driver("long-pause"));
    EXPECT_EQ(argumentOfEach(recording, 0), numbersFrom(0, 2));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 2);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_F(Driver, RecordsTrivialQueriesOnlyWhenAsked) {
    const Recording usual = record(driver("ask-trivially"));
    EXPECT_THAT(usual.calls("cuStreamIsCapturing"), IsEmpty());
    EXPECT_THAT(usual.trace->info().excluded, Contains(Key("cuStreamIsCapturing")));

    const Recording all = record(driver("ask-trivially"), {{"--all-calls"}});
    EXPECT_THAT(all.values(all.calls("cuStreamIsCapturing").at(0)),
                Contains("captureStatus=CU_STREAM_CAPTURE_STATUS_NONE"));
    EXPECT_THAT(all.trace->info().excluded, IsEmpty());
}

TEST_F(Driver, ObeysTheProfilerCallsAndTracksAllocationsMeanwhile) {
    const Recording recording = record(driver("profiler-calls"), {{"--paused"}});
    ASSERT_EQ(recording.trace->launchCount(), 1);
    EXPECT_THAT(recording.arguments(0), ElementsAre("int* total=device allocation 1+0", "int step=2"));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_THAT(recording.events(EventKind::Copy), IsEmpty());
    EXPECT_EQ(recording.events(EventKind::Pause).size(), 2);
}

TEST_F(Driver, RecordsOnlyAllocationsBeforeTheDelayIsOver) {
    const Recording recording = record(driver("basics"), {{"--delay", "3600"}});
    EXPECT_THAT(recording.callNames(), IsEmpty());
    EXPECT_THAT(recording.events(EventKind::Kernel), IsEmpty());
    EXPECT_THAT(allocationsOf(recording), ElementsAre("device 8 freed"));
}

TEST_F(Driver, StopsAndStartsOnCommand) {
    const Recording recording =
        record(driver("three-steps", "if [ $STEP = 1 ]; then " + recordingCommand("stop") + "; else " +
                                         recordingCommand("start") + "; fi"));
    Strings expected = numbersFrom(0, 600);
    std::ranges::copy(numbersFrom(1200, 600), std::back_inserter(expected));
    EXPECT_EQ(argumentOfEach(recording, 0), expected);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 1200);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(recording.events(EventKind::Pause).size(), 1);
}

TEST_F(Driver, StopsAfterTheDurationWhileTheProgramRunsOn) {
    const Recording recording = record(
        driver("three-steps", "test \"$(" + recordingCommand("status") + ")\" = off"), {{"--duration", "4"}});
    // A driver that is slow to start uses the time up.
    const auto count = static_cast<int>(recording.trace->launchCount());
    ASSERT_LE(count, 600);
    EXPECT_EQ(argumentOfEach(recording, 0), numbersFrom(0, count));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), count);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(recording.events(EventKind::Pause).size(), 1);
}

class Death : public CudaTest, public WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Driver, Death, Values(SIGKILL, SIGSEGV, 0), PrintToStringParamName());

TEST_P(Death, LosesNoLaunchOrTime) {
    const int signal = GetParam();
    const Recording recording =
        record(driver("die", std::to_string(signal)), {.status = signal ? 128 + signal : 3});
    EXPECT_EQ(argumentOfEach(recording, 0), numbersFrom(0, 50));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(recording.callNames().back(), "cuCtxSynchronize");
    EXPECT_EQ(toText(recording.trace->info().ending), signal ? "signal " + std::to_string(signal) : "exit 3");
}

TEST_F(Driver, RecordsEachEventOnceAcrossForks) {
    const Recording recording = record(driver("fork-workers"));
    EXPECT_THAT(argumentOfEach(recording, 0), ElementsAre("0", "1", "0", "1", "2"));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 5);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(recording.tracks(TrackKind::Process).size(), 1);
}

TEST_F(Driver, RecordsAForkedChildThatUsesTheGpu) {
    const Recording recording = record(driver("fork-first"));
    EXPECT_THAT(recording.launchesByProcess(), UnorderedElementsAre(3, 2));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_F(Driver, PutsFourProgramsInOneCapture) {
    const Recording recording =
        record({"sh", "-c", "for n in 0 1 2 3; do \"$0\" named $n & done; wait", program("cuda_driver")});
    EXPECT_THAT(recording.launchesByProcess(), ElementsAre(1, 1, 1, 1));
    EXPECT_EQ(countsByName(recording, EventKind::Kernel).size(), 4);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_F(Driver, CountsTheCallsOfEightThreadsExactly) {
    const Recording recording = record(driver("threads"));
    std::map<std::string, int> launches;
    for (const PlacedEvent& call : recording.calls("cuLaunchKernel"))
        ++launches[recording.trace->track(call.id.track).name];
    ASSERT_EQ(launches.size(), 8);
    for (int n = 0; n < 8; ++n) EXPECT_EQ(launches["worker " + std::to_string(n)], 1000 + n);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 8028);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

}  // namespace
}  // namespace lanescope::test
