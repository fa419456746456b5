// The recorder among kills, forks, threads, late loading, other tracers and drivers that misbehave.

#include <chrono>
#include <csignal>
#include <thread>

#include "capture/collector/collector.h"
#include "core/lsc/open.h"
#include "tests/e2e/recorder/recording.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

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

Strings launchValues(const Recording& recording) {
    Strings values;
    for (std::uint64_t n = 0; n < recording.trace->launchCount(); ++n) {
        const std::string argument = recording.arguments(n).at(0);
        values.push_back(argument.substr(argument.find('=') + 1));
    }
    return values;
}

/// The values of runs of launches, each of which counts from 0.
Strings countsTo(std::initializer_list<int> runs) {
    Strings values;
    for (const int length : runs) {
        for (int i = 0; i < length; ++i) values.push_back(std::to_string(i));
    }
    return values;
}

TEST_P(Guest, KeepsEveryLaunchOfAProgramThatDies) {
    for (const int signal : {SIGKILL, SIGSEGV, 0}) {
        const Recording recording =
            record(scenario("die", std::to_string(signal)), {}, {}, signal ? 128 + signal : 3);
        EXPECT_EQ(launchValues(recording), countsTo({50}));
        EXPECT_EQ(recording.events(EventKind::Kernel).size(), 50);
        EXPECT_EQ(recording.callNames().back(), "hipDeviceSynchronize");
        EXPECT_EQ(toText(recording.trace->info().ending),
                  signal ? "signal " + std::to_string(signal) : "exit 3");
    }
}

TEST_P(Guest, RecoversTheCaptureOfADeadCollector) {
    ASSERT_EQ(run(scenario("kill-collector")).status, 128 + SIGKILL);
    const std::filesystem::path partial = output().string() + ".partial";
    // The program runs on.
    for (int i = 0; i < 1200 && !canRecoverCapture(partial); ++i) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    EXPECT_EQ(recoverCapture(partial, output()).kernels, 50);
    const Recording recording{.trace = openTrace(output())};
    EXPECT_EQ(launchValues(recording), countsTo({20, 30}));
    EXPECT_EQ(recording.calls("hipLaunchKernel").size(), 50);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(toText(recording.trace->info().ending), "unknown");
    EXPECT_FALSE(std::filesystem::exists(partial));
    EXPECT_TRUE(std::filesystem::is_empty(temporaryFolder()));
}

TEST_P(Guest, RecordsEachEventOnceAcrossForks) {
    const Recording recording = record(scenario("fork-workers"));
    EXPECT_EQ(launchValues(recording), countsTo({2, 3}));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 5);
    EXPECT_EQ(recording.tracks(TrackKind::Process).size(), 1);
}

TEST_P(Guest, RecordsAForkedChildThatUsesTheGpu) {
    const Recording recording = record(scenario("fork-first"));
    EXPECT_THAT(recording.launchesByProcess(), ElementsAre(3, 2));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_P(Guest, PutsFourProgramsInOneCapture) {
    const Recording recording =
        record({"sh", "-c", "for n in 0 1 2 3; do \"$0\" named $n & done; wait", program("recorder_guest")});
    EXPECT_THAT(recording.launchesByProcess(), ElementsAre(1, 1, 1, 1));
    Strings names;
    for (const PlacedEvent& kernel : recording.events(EventKind::Kernel)) {
        names.push_back(recording.name(kernel));
        const Trace& trace = *recording.trace;
        EXPECT_EQ(trace.ancestor(trace.callOf(kernel).value().id.track, TrackKind::Process),
                  trace.ancestor(kernel.id.track, TrackKind::Process));
    }
    EXPECT_THAT(names, UnorderedElementsAre("void mark<0>(int)", "void mark<1>(int)", "void mark<2>(int)",
                                            "void mark<3>(int)"));
}

TEST_P(Guest, CountsTheCallsOfEightThreadsExactly) {
    const Recording recording = record(scenario("threads"));
    const Trace& trace = *recording.trace;
    std::map<std::string, std::size_t> calls;
    for (const TrackId thread : recording.tracks(TrackKind::Thread)) {
        calls[trace.track(thread).name] = recording.events(EventKind::Call, thread).size();
    }
    for (int n = 0; n < 8; ++n) EXPECT_EQ(calls["worker " + std::to_string(n)], 5000 + n + 3 * 10);
    const Strings values = launchValues(recording);
    ASSERT_EQ(values.size(), 80);
    for (std::uint64_t n = 0; n < values.size(); ++n) {
        const PlacedEvent call = trace.callOf(trace.kernelEventOf(trace.launch(n)).value()).value();
        EXPECT_EQ(trace.track(call.id.track).name, "worker " + values[n]);
    }
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_P(Guest, DumpsTheLaunchesOfEightThreads) {
    const Recording recording = record(scenario("threads"), {"--dump"});
    EXPECT_EQ(recording.trace->dumpCount(), 80);
    EXPECT_THAT(recording.trace->warnings(), testing::IsEmpty());
}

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

TEST_P(Guest, RunsOnWhenTheSpoolIsFull) {
    const Recording recording = record(scenario("no-room"));
    EXPECT_EQ(recording.trace->launch(0).block, (Dim3{1, 1, 1}));
    EXPECT_GT(recording.trace->info().losses.at("dropped by a full spool"), 0);
    EXPECT_THAT(recording.run.err, HasSubstr("--spool-dir"));
}

INSTANTIATE_FOR_HIP_RUNTIMES(Guest);

}  // namespace
}  // namespace lanescope::test
