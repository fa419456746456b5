// What a real GPU cannot be made to do. This program also runs tests/device/driver_test.cpp on the stand-in.

#include "tests/device/cuda_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {

std::optional<Strings> cudaEnvironment() {
    return Strings{"LD_LIBRARY_PATH=" + buildPath("tests/cuda-stand-in").string()};
}

namespace {

using namespace testing;

class StandIn : public CudaTest {
protected:
    Recording recordWith(const std::string& quirk, const std::string& scenario,
                         const Strings& flags = {}) const {
        return recordAndCompare(driver(scenario), {flags, {"STAND_IN_QUIRK=" + quirk}});
    }
    /// Fifty launches and a synchronisation, and then an end without any clean-up.
    Recording recordFiftyWith(const std::string& quirk) const {
        return recordAndCompare(driver("die", "0"), {{}, {"STAND_IN_QUIRK=" + quirk}, 3});
    }
};

TEST_F(StandIn, ListsARuntimeCallWithoutTheDriverCallsInIt) {
    const Recording recording = recordWith("runtime", "basics", {"--dump"});
    EXPECT_THAT(recording.callNames(), AllOf(Contains("cudaMalloc"), Contains("cudaLaunchKernel").Times(3),
                                             Not(Contains(AnyOf("cuMemAlloc", "cuLaunchKernel")))));
    EXPECT_THAT(recording.arguments(1), ElementsAre("int* total=device allocation 1+4", "int step=10"));
    EXPECT_EQ(recording.trace->workOf(recording.calls("cudaLaunchKernel").at(1)).size(), 1);
    EXPECT_THAT(dumpOf(recording, 1), Contains("8: 0 5 > 0 25"));
}

/// How often the recorder began to infer the runtime's launches from the driver's.
std::size_t timesInferring(const Recording& recording) {
    const std::string& text = recording.run.err;
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find("callback is off", at)) != std::string::npos; ++at) ++count;
    return count;
}

TEST_F(StandIn, ListsTheSameRuntimeLaunchesWithAndWithoutTheirCallbacks) {
    for (const auto& [quirk, flags, inferring] :
         {std::tuple("runtime", Strings(), 2), {"runtime", {"--all-calls"}, 0}, {"older-runtime", {}, 0}}) {
        SCOPED_TRACE(quirk + PrintToString(flags));
        const Recording recording =
            record(driver("long-runs"), {flags, {std::string("STAND_IN_QUIRK=") + quirk}});
        EXPECT_EQ(timesInferring(recording), inferring);
        expectLongRunsOfRuntimeLaunches(recording);
    }
}

TEST_F(StandIn, StopsTheRuntimesCallbacksWhileThreadsAreInThem) {
    const Recording recording = record(driver("threads"), {{}, {"STAND_IN_QUIRK=runtime"}});
    EXPECT_EQ(timesInferring(recording), 1);
    EXPECT_EQ(recording.calls("cudaLaunchKernel").size(), 8028);
    EXPECT_EQ(recording.calls("cuStreamSynchronize").size(), 8);
    EXPECT_EQ(recording.trace->launchCount(), 8028);
}

TEST_F(StandIn, KeepsWorkWithImpossibleTimesAsUntimed) {
    for (const char* quirk : {"backwards", "timeless"}) {
        const Recording recording = recordFiftyWith(quirk);
        EXPECT_EQ(recording.events(EventKind::Kernel).size(), 50) << quirk;
        EXPECT_EQ(recording.untimed(EventKind::Kernel), 5) << quirk;
    }
}

TEST_F(StandIn, CountsTheRecordsThatCuptiDropped) {
    const Recording recording = recordFiftyWith("drop");
    EXPECT_EQ(argumentOfEach(recording, 0), numbersFrom(0, 50));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 5);
    EXPECT_THAT(recording.trace->info().losses, ElementsAre(Pair("dropped by CUPTI", 5)));
}

TEST_F(StandIn, ListsWorkThatCuptiWillNotTime) {
    const Recording recording = recordFiftyWith("no-activity");
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 50);
    EXPECT_THAT(recording.trace->warnings(), Contains(HasSubstr("no times")));
}

TEST_F(StandIn, SaysWhyCuptiCannotBeUsed) {
    EXPECT_THAT(recordWith("taken", "basics").trace->warnings(), Contains(HasSubstr("another profiler")));
    EXPECT_THAT(recordWith("old", "basics").trace->warnings(), Contains(HasSubstr("CUDA 12 or later")));
}

TEST_F(StandIn, GivesCuptiUpToTheProgram) {
    const Recording later = recordAndCompare(driver("profile-itself", "later"));
    EXPECT_EQ(argumentOfEach(later, 0), numbersFrom(0, 3));
    EXPECT_EQ(later.untimed(EventKind::Kernel), 0);
    EXPECT_THAT(later.trace->warnings(), ElementsAre(HasSubstr("began to use CUPTI itself")));

    const Recording first = recordAndCompare(driver("profile-itself", "first"));
    EXPECT_THAT(first.trace->warnings(), Contains(HasSubstr("the program uses CUPTI itself")));
}

TEST_F(StandIn, DoesWithoutACubinThatItCannotRead) {
    const Recording recording = recordWith("damaged-cubin", "basics", {"--dump"});
    EXPECT_THAT(recording.arguments(0), ElementsAre("int* =device allocation 1+4", "int =5"));
    EXPECT_THAT(dumpOf(recording, 0), ElementsAre("8: 0 0 > 0 5"));
    EXPECT_THAT(recording.trace->warnings(), ElementsAre(HasSubstr("Dumps lack a CUDA module")));
}

}  // namespace
}  // namespace lanescope::test
