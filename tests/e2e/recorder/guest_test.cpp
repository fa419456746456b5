// The recorder among late loading, other tracers and drivers that misbehave.

#include "tests/e2e/recorder/recording.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Guest : public RecorderTest {
protected:
    static Strings scenario(const std::string& name, const std::string& parameter = "") {
        return {program("recorder_guest"), name, parameter};
    }
    static bool hasOneCallback() { return runtimeHas("hipRegisterTracerCallback"); }
    static Strings withQuirk(const std::string& quirk) {
        const std::string library = hasOneCallback() ? "one_callback" : "two_callbacks";
        return {"QUIRK=" + quirk,
                "LD_PRELOAD=" + buildPath("tests/programs/librecorder_quirks_" + library + ".so").string()};
    }
};

TEST_P(Guest, RecordsARuntimeThatIsLoadedLate) {
    for (const char* lookup : {"dlsym", "hipGetProcAddress"}) {
        if (!runtimeHas(lookup)) continue;
        const Recording recording = record(
            {buildPath("tests/programs/recorder_late_loader"), runtimeLibrary(), moduleFile(), lookup});
        EXPECT_EQ(recording.reported("result"), 42);
        Strings calls = recording.callNames();
        std::erase(calls, "hipGetProcAddress");
        EXPECT_THAT(calls, ElementsAre("hipMalloc", "hipModuleLoad", "hipModuleGetFunction",
                                       "hipModuleLaunchKernel", "hipModuleLaunchKernel", "hipMemcpyDtoH"));
        ASSERT_EQ(recording.trace->launchCount(), 2);
        EXPECT_THAT(recording.arguments(1).at(2), HasSubstr("0x00000029"));
        EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    }
}

TEST_P(Guest, ServesTheProgramsOwnTracer) {
    const Recording recording = record(scenario("own-tracer"), {}, withQuirk("notice"));
    EXPECT_EQ(recording.reported("records"), 5);
    EXPECT_EQ(recording.reported("known"), 5) << "It is not to see the recorder's ids.";
    EXPECT_EQ(recording.reported("notices"), hasOneCallback() ? 5 : 0);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 7);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(recording.trace->info().timing, TimingSource::Activity);
}

TEST_P(Guest, ATracerOfCallsSeesWhatItSeesAloneAndItsIdsStillLink) {
    if (GetParam() != "rocm6") GTEST_SKIP() << "The program's tracer knows the layout of ROCm 6.3 alone.";
    const Recording recording = record(scenario("own-tracer", "calls"), {"--dump"});
    EXPECT_GT(recording.reported("callbacks"), 0);
    EXPECT_EQ(recording.run.out,
              runLanescope({"emulate", "--", program("recorder_guest"), "own-tracer", "calls"}).out);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 7);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_P(Guest, KeepsKernelsWithImpossibleOrMissingTimesUntimed) {
    const Recording recording = record({program("recorder_api"), "six-steps"}, {}, withQuirk("reversed"));
    const Trace& trace = *recording.trace;
    ASSERT_EQ(trace.launchCount(), 6);
    Time total = 0;
    for (std::uint64_t n = 0; n < 6; ++n) {
        const PlacedEvent kernel = trace.kernelEventOf(trace.launch(n)).value();
        EXPECT_EQ(kernel.has(EventFlags::Untimed), n == 1 || n == 2) << n;
        total += kernel.duration();
    }
    EXPECT_EQ(trace.totals().busy, total);
}

TEST_P(Guest, FallsBackToEventsWhenNoRecordComes) {
    const Recording recording = record({program("recorder_api"), "six-steps"}, {}, withQuirk("silent"));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 6);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 2) << "Those before the first synchronisation.";
    EXPECT_EQ(recording.trace->info().timing, TimingSource::Mixed);
    EXPECT_THAT(recording.trace->warnings(), ElementsAre(HasSubstr("--timing events")));
}

TEST_P(Guest, FallsBackToEventsWhenTheRuntimeCrashesInTheProbe) {
    if (!hasOneCallback()) GTEST_SKIP() << "Runtimes before ROCm 5.4 are not probed.";
    const Recording recording = record({program("recorder_api"), "six-steps"}, {}, withQuirk("fragile"));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 6);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(recording.trace->info().timing, TimingSource::Events);
}

TEST_P(Guest, SaysThatTheProgramMadeNoGpuCall) {
    for (const Strings& command : {scenario("nothing"), Strings{"true"}}) {
        EXPECT_THAT(record(command).run.err, HasSubstr("The program made no GPU call"));
    }
}

INSTANTIATE_FOR_HIP_RUNTIMES(Guest);

}  // namespace
}  // namespace lanescope::test
