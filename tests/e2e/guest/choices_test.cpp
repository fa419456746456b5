// The flags that choose what is recorded, and when.

#include "core/lsc/open.h"
#include "tests/e2e/guest/guest_fixture.h"
#include "tests/support/marked_line.h"

namespace lanescope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::Pair;

using Choices = GuestTest;

std::string recordingCommand(const std::string& action) {
    return R"("$LANESCOPE" recording )" + action + R"( "$CAPTURE")";
}

/// The shell's words for "succeed once recording is in this state".
std::string whenRecordingIs(const std::string& state) {
    return "test \"$(" + recordingCommand("status") + ")\" = " + state;
}

/// The parameter of three-steps that does one thing before the second ten launches, and another before the
/// third.
std::string between(const std::string& first, const std::string& second) {
    return "if [ $STEP = 1 ]; then " + first + "; else " + second + "; fi";
}

/// The sizes in KiB of what three-steps allocated, negative if it was freed.
std::vector<int> allocations(const Trace& trace) {
    std::vector<int> sizes;
    trace.forEachAllocation([&](const AllocationLifetime& it) {
        if (it.allocation.name.empty())
            sizes.push_back(static_cast<int>(it.allocation.size >> 10) * (it.freed ? -1 : 1));
    });
    return sizes;
}

TEST_P(Choices, StopsAndStartsOnCommand) {
    const Recording recording =
        record(scenario("three-steps", between(recordingCommand("stop"), recordingCommand("start"))));
    std::vector<int> expected = counting(0, 10);
    for (const int value : counting(20, 30)) expected.push_back(value);
    EXPECT_EQ(launchValues(recording), expected);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 20);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_THAT(allocations(*recording.trace), ElementsAre(-1, 2, 3));

    const auto pauses = recording.events(EventKind::Pause);
    const auto launches = recording.calls(launchName());
    ASSERT_EQ(pauses.size(), 1);
    ASSERT_EQ(launches.size(), 20);
    EXPECT_GE(pauses[0].start, launches[9].end);
    EXPECT_LE(pauses[0].end, launches[10].start);
}

TEST_P(Choices, StartsPausedAndStillTimesWhatWasLaunchedBeforeAStop) {
    const Recording recording = record(
        scenario("three-steps", between(recordingCommand("start"), recordingCommand("stop"))), {"--paused"});
    EXPECT_EQ(launchValues(recording), counting(10, 20));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 10);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(recording.events(EventKind::Pause).size(), 2);
    EXPECT_THAT(allocations(*recording.trace), ElementsAre(-1, 2, 3));
}

TEST_P(Choices, RecordsNothingBeforeTheDelayAndSaysWhy) {
    const Recording recording = record(scenario("three-steps", "true"), {"--delay", "1h"});
    EXPECT_THAT(recording.events(EventKind::Call), IsEmpty());
    EXPECT_EQ(recording.trace->launchCount(), 0);
    EXPECT_THAT(allocations(*recording.trace), ElementsAre(-1, 2, 3));
    EXPECT_THAT(recording.run.err, HasSubstr("Recording was off"));
    EXPECT_THAT(recording.run.err, Not(HasSubstr("no GPU call")));
}

TEST_P(Choices, StartsAfterTheDelay) {
    const Recording recording = record(scenario("three-steps", whenRecordingIs("on")), {"--delay", "700ms"});
    const std::vector<int> values = launchValues(recording);
    ASSERT_GE(values.size(), 20);
    EXPECT_EQ(values, counting(30 - static_cast<int>(values.size()), 30));
}

TEST_P(Choices, StopsAfterTheDurationWhileTheProgramRunsOn) {
    const Recording recording =
        record(scenario("three-steps", whenRecordingIs("off")), {"--duration", "0.7"});
    const std::vector<int> values = launchValues(recording);
    ASSERT_LE(values.size(), 10);
    EXPECT_EQ(values, counting(0, static_cast<int>(values.size())));
    EXPECT_THAT(allocations(*recording.trace), ElementsAre(-1, 2, 3));
    EXPECT_EQ(recording.events(EventKind::Pause).size(), 1);
}

TEST_P(Choices, RecordsOnlyInsideTheNamedRange) {
    const Recording recording = record(
        scenario("ranges", buildPath("tests/programs/librocprofiler-sdk-roctx.so")), {"--range", "odd"});
    EXPECT_THAT(launchValues(recording), ElementsAre(1, 3, 5));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 3);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(recording.events(EventKind::Marker).size(), 3);
    EXPECT_EQ(recording.events(EventKind::Pause).size(), 4);
}

TEST_P(Choices, ListsWhatItLeavesOutAndKeepsItsDeviceWork) {
    const Recording recording =
        record(scenario("die-amid-calls"), {"--exclude", '^' + queryName() + "$|" + launchName()}, 128 + 9);
    EXPECT_THAT(recording.calls(queryName()), IsEmpty());
    EXPECT_THAT(recording.calls(launchName()), IsEmpty());
    EXPECT_THAT(recording.trace->info().excluded,
                testing::UnorderedElementsAre(Pair(queryName(), 10'000), Pair(launchName(), 1)));
    EXPECT_THAT(launchValues(recording), ElementsAre(0));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_P(Choices, GivesEachLaunchItsCallSite) {
    const std::string source =
        std::string("tests/e2e/guest/programs/") + (isOpenCl() ? "opencl_guest.cpp" : "hip_guest.hip");
    const Recording recording = record(scenario("fork-workers"), {"--backtrace"});
    const Trace& trace = *recording.trace;
    ASSERT_EQ(trace.launchCount(), 5);
    for (std::uint64_t n = 0; n < 5; ++n) {
        const CallStack& stack = trace.callStack(trace.launch(n).stack);
        ASSERT_NE(stack.callSite(), nullptr);
        EXPECT_THAT(stack.callSite()->file, EndsWith(source));
        EXPECT_EQ(stack.callSite()->line, markedLine(source, "the launch"));
        EXPECT_THAT(stack.frames, Contains(testing::Field(&HostFrame::function, HasSubstr("forkWorkers"))));
    }
    EXPECT_NE(trace.launch(0).stack, trace.launch(4).stack) << "They come from two lines of forkWorkers.";
    EXPECT_EQ(record(scenario("named", "0")).trace->launch(0).stack, StackId::None);
}

TEST_P(Choices, GivesALaunchFromPythonItsLineOfTheScript) {
    if (!isOpenCl()) GTEST_SKIP() << "The script uses OpenCL.";
    const std::string script = "tests/e2e/guest/programs/launch_from_python.py";
    const auto trace = record({"/usr/bin/python3", sourcePath(script)}, {"--backtrace"}).trace;
    const auto place = [&](const std::string& mark, const std::string& function) {
        return HostFrame{.function = function, .file = sourcePath(script), .line = markedLine(script, mark)};
    };
    std::vector<HostFrame> sites;
    for (std::uint64_t n = 0; n < trace->launchCount(); ++n) {
        const CallStack& stack = trace->callStack(trace->launch(n).stack);
        sites.push_back(stack.frames.at(stack.site));
    }
    EXPECT_THAT(sites, ElementsAre(place("at the top", "<module>"), place("at the top", "<module>"),
                                   place("in a function", "größe_测试"), place("on a thread", "<lambda>")));
    EXPECT_EQ(trace->callStack(trace->launch(2).stack).frames.back(), place("the caller", "<module>"));
}

TEST_P(Choices, StoresVersionsAndOnlyTheVariablesThatItShould) {
    const ProcessResult result =
        run(recordCommand(scenario("run-shell", "true"), {"--env", "EXPERIMENT"}),
            {"API_TOKEN=swordfish", "HIP_API_TOKEN=swordfish", "EXPERIMENT=7", "HSA_XNACK=0"});
    ASSERT_EQ(result.status, 0) << result;
    const Recording recording{result, openTrace(output())};
    const Properties& facts = recording.trace->track(recording.tracks(TrackKind::Process).at(0)).properties;
    EXPECT_THAT(facts, Contains(Pair("variable HSA_XNACK", "0")));
    EXPECT_THAT(facts, Contains(Pair("variable NCCL_ALGO", "Ring"))) << "The program set it.";
    EXPECT_THAT(facts, Contains(Pair("variable EXPERIMENT", "7")));
    EXPECT_THAT(facts, Not(Contains(Key(HasSubstr("TOKEN")))));
    EXPECT_THAT(facts, Contains(Pair(isOpenCl() ? "version libpocl" : "version libamdhip64",
                                     testing::MatchesRegex("[0-9]+\\.[0-9].*"))));
    EXPECT_THAT(runLanescope({"summary", "--json", output()}).out, Not(HasSubstr("swordfish")));
}

INSTANTIATE_FOR_HIP_AND_OPENCL(Choices);

}  // namespace
}  // namespace lanescope::test
