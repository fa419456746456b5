// Programs that use the runtime API, which runs only on NVIDIA's own driver.

#include <csignal>

#include "tests/device/cuda_test.h"

namespace lanescope::test {
namespace {

using namespace testing;

class Runtime : public CudaTest {
protected:
    static Strings scenario(const std::string& name) { return {program("cuda_runtime"), name}; }
    /// Linked to the shared runtime, and with kernels built with -G.
    static Strings debugScenario(const std::string& name) { return {program("cuda_runtime_debug"), name}; }
};

/// The runtime makes a few driver calls of its own outside the program's, to load code.
Strings runtimeCalls(const Recording& recording) {
    Strings names = recording.callNames();
    std::erase_if(names, [](const std::string& name) { return !name.starts_with("cuda"); });
    return names;
}

void expectSaxpy(const Recording& recording) {
    const Trace& trace = *recording.trace;
    EXPECT_THAT(runtimeCalls(recording),
                ElementsAre("cudaMalloc", "cudaMemcpy", "cudaMalloc", "cudaMemset", "cudaLaunchKernel",
                            "cudaMemcpy", "cudaFree", "cudaFree"));
    EXPECT_THAT(recording.calls("cuLaunchKernel"), IsEmpty());
    EXPECT_THAT(trace.info().excluded, Contains(Key("cudaGetLastError")));
    ASSERT_EQ(trace.launchCount(), 1);
    const Launch launch = trace.launch(0);
    EXPECT_THAT(std::tuple(launch.grid.x, launch.block.x, launch.dynamicLds), FieldsAre(4, 256, 128));
    EXPECT_EQ(recording.name(trace.callOf(trace.kernelEventOf(launch).value()).value()), "cudaLaunchKernel");
    EXPECT_THAT(transfersOf(recording), ElementsAre("host to device 4000", "device to host 4", "fill 4000"));
    EXPECT_EQ(recording.untimed(EventKind::Kernel) + recording.untimed(EventKind::Copy), 0);
    EXPECT_THAT(trace.warnings(), IsEmpty());
}

TEST_F(Runtime, IsRecordedWhenLinkedStatically) {
    const Recording recording = record(scenario("saxpy"), {{"--backtrace"}});
    expectSaxpy(recording);
    const Trace& trace = *recording.trace;
    EXPECT_THAT(recording.arguments(0),
                ElementsAre("int =1000", "float =2.5", "const float* =device allocation 1+0",
                            "float* =device allocation 2+0"));
    EXPECT_EQ(trace.kernel(trace.launch(0).kernel).codeObject, CodeObjectId::None);
    const HostFrame* site = trace.callStack(trace.launch(0).stack).callSite();
    ASSERT_TRUE(site);
    EXPECT_THAT(toText(*site), ContainsRegex("runtime\\.cu:[0-9]+ .*runSaxpy"));
}

TEST_F(Runtime, IsRecordedWhenShared) {
    const Recording recording = record(debugScenario("saxpy"));
    expectSaxpy(recording);
    EXPECT_THAT(recording.arguments(0),
                ElementsAre("int n=1000", "float a=2.5", "const float* x=device allocation 1+0",
                            "float* y=device allocation 2+0"));
}

TEST_F(Runtime, GivesArgumentsTheirTypesWithoutDebugInformation) {
    const Recording recording = record(scenario("arguments"));
    EXPECT_THAT(
        recording.arguments(0),
        ElementsAre("char =65 'A'", "bool =true", "short =-2", "unsigned long long =18446744073709551615",
                    "double =0.25", "float3 ={x=1, y=2, z=3}", EndsWith("+16=device allocation 1+16}"),
                    "const void* =0x0 (null)"));
    EXPECT_THAT(recording.arguments(1), ElementsAre(" =global 'runs'+0", HasSubstr("integer 9")));
}

TEST_F(Runtime, ListsOtherWaysToLaunch) {
    const Recording recording = record(scenario("other-launches"), {{"--dump"}});
    ASSERT_THAT(argumentOfEach(recording, 1), ElementsAre("1", "10"));
    EXPECT_TRUE(recording.trace->launch(1).cooperative);
    EXPECT_THAT(dumpOf(recording, 0), Contains("4: 0 > 1"));
    EXPECT_THAT(dumpOf(recording, 1), Contains("4: 1 > 21"));
}

TEST_F(Runtime, FollowsAGraphThroughItsUpdates) {
    const Recording recording = record(scenario("graph"));
    EXPECT_EQ(recording.reported("total"), 431601);
    Strings expected = numbersFrom(0, 100);
    for (int i = 0; i < 2; ++i) std::ranges::copy(numbersFrom(1000, 100), std::back_inserter(expected));
    expected[200] = "5000";
    EXPECT_EQ(argumentOfEach(recording, 1), expected);
    EXPECT_THAT(countsByName(recording, EventKind::Kernel),
                ElementsAre(Pair(_, 102), Pair(_, 99), Pair(_, 99)));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    for (const PlacedEvent& call : recording.calls("cudaGraphLaunch"))
        EXPECT_EQ(recording.trace->workOf(call).size(), 100);
}

TEST_F(Runtime, GivesAGraphsMemoryALifetimeForEachLaunch) {
    const Recording recording = record(scenario("graph-memory"));
    EXPECT_THAT(allocationsOf(recording), ElementsAre("device 4", "device 4000 freed", "device 4000 freed"));
    EXPECT_THAT(argumentOfEach(recording, 0), ElementsAre("device allocation 2+4", "device allocation 3+4"));
    EXPECT_EQ(recording.events(EventKind::Fill).size(), 2);
}

TEST_F(Runtime, RecordsNvtxRanges) {
    const Recording recording = record(scenario("markers"));
    const std::vector<PlacedEvent> markers = recording.events(EventKind::Marker);
    ASSERT_THAT(countsByName(recording, EventKind::Marker),
                ElementsAre(Key("between"), Key("inner"), Key("outer")));
    const std::vector<PlacedEvent> kernels = recording.events(EventKind::Kernel);
    const auto within = [&](const Event& range) {
        return std::ranges::count_if(kernels, [&](const Event& kernel) {
            return kernel.start > range.start && kernel.end < range.end;
        });
    };
    EXPECT_EQ(within(markers[0]), 3);
    EXPECT_EQ(within(markers[1]), 2);
}

TEST_F(Runtime, RecordsOnlyWithinTheChosenRange) {
    const Recording recording = record(scenario("markers"), {{"--range", "inner"}});
    EXPECT_THAT(argumentOfEach(recording, 0), ElementsAre("2", "3"));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_F(Runtime, ObeysTheProfilerCalls) {
    const Recording recording = record(scenario("profiler-calls"));
    EXPECT_THAT(argumentOfEach(recording, 1), ElementsAre("1", "2"));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_F(Runtime, TracksEveryAllocator) {
    const Recording recording = record(scenario("allocations"), {{"--dump"}});
    Strings allocations = allocationsOf(recording);
    std::erase_if(allocations, [](const std::string& text) { return text.starts_with("global"); });
    const std::string pitched = "device " + std::to_string(3 * recording.reported("pitch")) + " freed";
    EXPECT_THAT(allocations,
                ElementsAre("device 1001 freed", pitched, "managed 1002 freed", "host 1003 freed",
                            "host 8192 freed", "device 1004 freed", "device 1005 freed", "array 256 freed",
                            "device 1006 freed", "device 1007"));
    ASSERT_THAT(argumentOfEach(recording, 0),
                AllOf(SizeIs(9), Each(MatchesRegex(".* allocation [0-9]+\\+8"))));
    for (int launch = 0; launch < 9; ++launch)
        EXPECT_THAT(dumpOf(recording, launch), Contains(ContainsRegex(" > \\S+ \\S+ 77 "))) << launch;
}

TEST_F(Runtime, TracksMemoryFromAnotherProcess) {
    const Recording recording = record(scenario("share-memory"), {{"--dump"}});
    EXPECT_THAT(allocationsOf(recording), IsSupersetOf({"device 4194304", "device 4194304 freed"}));
    EXPECT_THAT(dumpOf(recording, 0), Contains("4194304: 0 0 0 0 0 > 0 8 0 0 0"));
}

TEST_F(Runtime, DumpsThroughAStructOfUnknownLayout) {
    const Recording recording = record(scenario("views"), {{"--dump=scale"}});
    const Trace& trace = *recording.trace;
    EXPECT_THAT(dumpOf(recording, 0),
                UnorderedElementsAre("16: 1 2 3 4", "20: 0 0 0 0 0 > 0 2 6 12 20", "factors: 2 3 4 5",
                                     "runs: 0 > 1", "hidden: 7 > 8"));
    EXPECT_NE(trace.kernel(trace.launch(0).kernel).codeObject, CodeObjectId::None);
}

TEST_F(Runtime, FollowsManagedVariablesAndLambdas) {
    const Recording recording = record({program("cuda_managed")}, {{"--dump"}});
    EXPECT_THAT(recording.arguments(0),
                ElementsAre(EndsWith(" body={target=global 'counts::table'+4, step=5}")));
    EXPECT_THAT(dumpOf(recording, 0), UnorderedElementsAre("_ZN6counts5tableE: 1 2 > 1 7", "calls: 10 > 11"));
}

TEST_F(Runtime, DumpsNothingWhileAnyThreadCaptures) {
    const Recording recording = recordAndCompare(scenario("capture-elsewhere"), {{"--dump"}});
    ASSERT_THAT(argumentOfEach(recording, 1), ElementsAre("1", "10", "100"));
    EXPECT_THAT(dumpOf(recording, 0), Contains("4: 0 > 1"));
    EXPECT_THAT(dumpOf(recording, 1), ElementsAre(HasSubstr("being captured")));
    EXPECT_THAT(dumpOf(recording, 2), Contains(StartsWith("4: ")));
}

TEST_F(Runtime, LeavesTheLastAndStickyErrorsAsTheyAre) {
    const Recording recording = recordAndCompare(scenario("errors"), {{"--dump"}});
    EXPECT_EQ(recording.reported("last"), 2);
    EXPECT_EQ(recording.reported("sticky"), 700);
    ASSERT_THAT(argumentOfEach(recording, 1), ElementsAre("1", "3"));
    EXPECT_THAT(dumpOf(recording, 1), Contains("runs: 0 > ?"));
    EXPECT_THAT(recording.trace->warnings(), Contains(HasSubstr("CUDA_ERROR_ILLEGAL_ADDRESS")));
}

TEST_F(Runtime, ListsEachOfALongRunOfLaunchesAsTheRuntimesCall) {
    expectLongRunsOfRuntimeLaunches(record(scenario("long-runs")));
    expectLongRunsOfRuntimeLaunches(record(debugScenario("long-runs")));
}

TEST_F(Runtime, CountsTheLaunchesOfEightThreads) {
    const Recording recording = record(scenario("threads"));
    EXPECT_EQ(recording.calls("cudaLaunchKernel").size(), 16'000);
    EXPECT_EQ(recording.calls("cudaDeviceSynchronize").size(), 8);
    EXPECT_EQ(recording.trace->launchCount(), 16'000);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_F(Runtime, LosesNothingToAKill) {
    const Recording recording = record(scenario("kill"), {.status = 128 + SIGKILL});
    EXPECT_EQ(argumentOfEach(recording, 0), numbersFrom(0, 10'000));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

using PyTorch = CudaTest;

TEST_F(PyTorch, LaunchesAsManyKernelsAsItsOwnProfilerSees) {
    const Strings script{"/usr/bin/env", "python3", program("training_step.py")};
    Strings profile = script;
    profile.emplace_back("profile");
    const Recording profiled{runAlone(profile)};
    if (profiled.run.status == 127 || profiled.run.err.find("ModuleNotFoundError") != std::string::npos)
        GTEST_SKIP() << "This test needs PyTorch.";

    const Recording recording =
        record(script, {{"--range", "step", "--dump=elementwise", "--launches", "0-9", "--backtrace"}});
    EXPECT_EQ(recording.trace->launchCount(), profiled.reported("kernels"));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    const HostFrame* site = recording.trace->callStack(recording.trace->launch(0).stack).callSite();
    ASSERT_TRUE(site);
    EXPECT_THAT(toText(*site), ContainsRegex("training_step\\.py:[0-9]+ .*step"));
    int dumped = 0;
    for (std::uint64_t n = 0; n < recording.trace->launchCount(); ++n) {
        const Launch launch = recording.trace->launch(n);
        EXPECT_THAT(launch.allocations, Not(IsEmpty())) << recording.trace->kernel(launch.kernel).name;
        if (const std::optional<Dump> dump = recording.trace->dumpOf(launch)) {
            dumped += std::ranges::any_of(dump->regions, [](const DumpRegion& region) {
                return region.after && region.after != region.before;
            });
        }
    }
    EXPECT_GT(dumped, 0);
}

}  // namespace
}  // namespace lanescope::test
