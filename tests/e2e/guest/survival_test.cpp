// The program and its capture among kills, forks, threads and full disks.

#include <chrono>
#include <csignal>
#include <thread>

#include "capture/collector/collector.h"
#include "core/lsc/open.h"
#include "tests/e2e/guest/guest_fixture.h"

namespace lanescope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Survival : public GuestTest {
protected:
    /// Once the last process has ended, opens the partial file as a user would.
    Recording recovered() const {
        for (int i = 0; i < 2400 && !canRecoverCapture(partial()); ++i)
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        return {runLanescope({"summary", partial()}), openTrace(partial())};
    }

    /// Runs `command` and then the shell's `afterwards`, with a disk of 8 MiB at `folder`.
    std::optional<ProcessResult> runWithSmallDisk(const std::filesystem::path& folder, const Strings& command,
                                                  const std::string& afterwards = "true") const {
        const std::string mount = R"(mount -t tmpfs -o size=8m none "$0")";
        if (runProcess({"unshare", "-rm", "sh", "-c", mount, folder}).status != 0) return std::nullopt;
        const std::string script = mount + R"( && "$@"; status=$?; )" + afterwards + "; exit $status";
        return run(joined({"unshare", "-rm", "sh", "-c", script, folder}, command));
    }
};

std::uint64_t lost(const Trace& trace) {
    std::uint64_t sum = 0;
    for (const auto& [cause, count] : trace.info().losses) sum += count;
    return sum;
}

TEST_P(Survival, TheProgramSeesNoDifference) {
    const Strings alone = isOpenCl() ? Strings() : Strings{buildPath("bin/lanescope"), "emulate", "--"};
    const ProcessResult bare = run(joined(alone, scenario("introspect")));
    ASSERT_EQ(bare.status, 7) << bare;
    const Recording recording = record(scenario("introspect"), {}, 7);
    EXPECT_EQ(recording.run.out, bare.out);
    EXPECT_THAT(recording.run.err, testing::StartsWith(bare.err + "lanescope: Wrote"));
    EXPECT_EQ(recording.reported("errno"), EDOM);
    EXPECT_NE(recording.reported("code"), 0);
    EXPECT_EQ(recording.calls(queryName()).size(), 100'000);
}

TEST_P(Survival, KeepsEveryLaunchOfAProgramThatDies) {
    for (const int signal : {SIGKILL, SIGSEGV, 0}) {
        const Recording recording =
            record(scenario("die", std::to_string(signal)), {}, signal ? 128 + signal : 3);
        EXPECT_EQ(launchValues(recording), counting(0, 50));
        EXPECT_EQ(recording.events(EventKind::Kernel).size(), 50);
        EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
        EXPECT_EQ(toText(recording.trace->info().ending),
                  signal ? "signal " + std::to_string(signal) : "exit 3");
        EXPECT_THAT(spools(), IsEmpty());
    }
}

TEST_P(Survival, KeepsTenThousandCallsBeforeAKill) {
    const Recording recording = record(scenario("die-amid-calls"), {}, 128 + SIGKILL);
    EXPECT_EQ(recording.calls(queryName()).size(), 10'000);
    EXPECT_EQ(lost(*recording.trace), 0);
}

TEST_P(Survival, MarksTheCallThatNeverReturned) {
    const Recording recording = record(scenario("hang"), {}, 128 + SIGKILL);
    Strings unfinished;
    for (const PlacedEvent& call : recording.events(EventKind::Call)) {
        if (call.has(EventFlags::NeverReturned)) unfinished.push_back(recording.name(call));
    }
    EXPECT_THAT(unfinished, ElementsAre(hangName()));
    EXPECT_EQ(recording.trace->launchCount(), 2);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 1) << "The second kernel never ran.";
}

TEST_P(Survival, TheProgramOutlivesTheCollector) {
    ASSERT_EQ(run(recordCommand(scenario("kill-collector"))).status, 128 + SIGKILL);
    const Recording recording = recovered();
    EXPECT_EQ(launchValues(recording), counting(0, 50));
    EXPECT_EQ(recording.calls(launchName()).size(), 50);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(toText(recording.trace->info().ending), "unknown");
    EXPECT_THAT(spools(), IsEmpty());
}

TEST_P(Survival, KeepsEveryLaunchOfAKilledProcessGroup) {
    ASSERT_NE(run(joined({"setsid", "--wait"}, recordCommand(scenario("kill-group")))).status, 0);
    const Recording recording = recovered();
    EXPECT_EQ(launchValues(recording), counting(0, 50));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(lost(*recording.trace), 0);
    EXPECT_THAT(spools(), IsEmpty());
}

TEST_P(Survival, OpensAKilledJobsFileWithoutItsSpoolAndSaysSo) {
    ASSERT_NE(run(joined({"setsid", "--wait"}, recordCommand(scenario("kill-group")))).status, 0);
    for (const std::string& spool : spools()) std::filesystem::remove_all(spool);
    const ProcessResult summary = runLanescope({"summary", partial()});
    EXPECT_EQ(summary.status, 0) << summary;
    const Recording recording{.trace = openTrace(partial())};
    EXPECT_EQ(launchValues(recording), counting(0, 20));
    EXPECT_THAT(recording.trace->warnings(), Contains(HasSubstr("ends early")));
}

TEST_P(Survival, RecordsEachEventOnceAcrossForks) {
    const Recording recording = record(scenario("fork-workers"));
    EXPECT_EQ(launchValues(recording), counting(0, 5));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 5);
    EXPECT_EQ(recording.tracks(TrackKind::Process).size(), 1);
}

TEST_P(Survival, RecordsTheCallsOfTheProgramsForkHandlers) {
    const Recording recording = record(scenario("fork-handlers"));
    EXPECT_EQ(launchValues(recording), counting(0, 3));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(lost(*recording.trace), 0);
}

TEST_P(Survival, LeavesAloneAChildThatRanNoForkHandlers) {
    EXPECT_THAT(record(scenario("clone-and-name")).launchesByProcess(), ElementsAre(1));
}

TEST_P(Survival, ASignalToTheWholeGroupComesOnce) {
    const Recording recording{run(joined({"setsid", "--wait"}, recordCommand(scenario("signal-group"))))};
    ASSERT_EQ(recording.run.status, 0) << recording.run;
    EXPECT_EQ(recording.reported("received"), 4);
}

TEST_P(Survival, RecordsAForkedChildThatUsesTheGpu) {
    const Recording recording = record(scenario("fork-first"));
    EXPECT_THAT(recording.launchesByProcess(), UnorderedElementsAre(3, 2));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_P(Survival, RecordsBothSidesOfAnExec) {
    const Recording recording = record(scenario("exec"));
    EXPECT_EQ(launchValues(recording), counting(0, 3));
    EXPECT_THAT(recording.launchesByProcess(), ElementsAre(2, 1));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_P(Survival, PutsFourProgramsInOneCapture) {
    const Recording recording =
        record({"sh", "-c", R"(for n in 0 1 2 3; do "$0" named $n & done)", program("guest")});
    const Trace& trace = *recording.trace;
    EXPECT_THAT(recording.launchesByProcess(), ElementsAre(1, 1, 1, 1));
    Strings names;
    for (const PlacedEvent& kernel : recording.events(EventKind::Kernel)) {
        names.push_back(recording.name(kernel));
        EXPECT_EQ(trace.ancestor(trace.callOf(kernel).value().id.track, TrackKind::Process),
                  trace.ancestor(kernel.id.track, TrackKind::Process));
    }
    EXPECT_THAT(names, UnorderedElementsAre("mark0", "mark1", "mark2", "mark3"));
}

TEST_P(Survival, CountsTheCallsOfEightNamedThreadsExactly) {
    const Recording recording = record(scenario("threads"));
    const Trace& trace = *recording.trace;
    std::map<std::string, int> queries;
    for (const PlacedEvent& call : recording.calls(queryName())) ++queries[trace.track(call.id.track).name];
    for (int n = 0; n < 8; ++n) EXPECT_EQ(queries["worker " + std::to_string(n)], 5000 + n);
    const std::vector<int> values = launchValues(recording);
    ASSERT_EQ(values.size(), 80);
    for (std::uint64_t n = 0; n < values.size(); ++n) {
        const PlacedEvent call = trace.callOf(trace.kernelEventOf(trace.launch(n)).value()).value();
        EXPECT_EQ(trace.track(call.id.track).name, "worker " + std::to_string(values[n]));
    }
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
}

TEST_P(Survival, DumpsTheLaunchesOfEightThreads) {
    const Recording recording = record(scenario("threads"), {"--dump"});
    EXPECT_EQ(recording.trace->dumpCount(), 80);
    EXPECT_THAT(recording.trace->warnings(), IsEmpty());
}

TEST_P(Survival, RunsOnWhenNoFileMayGrow) {
    const Recording recording = record(scenario("no-room"));
    EXPECT_EQ(launchValues(recording).at(0), 0);
    EXPECT_GT(recording.trace->info().losses.at("dropped by a full spool"), 0);
    EXPECT_THAT(recording.run.err, HasSubstr("--spool-dir"));
}

TEST_P(Survival, CountsWhatAProcessWithoutAFileLosesAndTriesAgain) {
    const Recording never = record(scenario("no-descriptors", "0"));
    EXPECT_GE(lost(*never.trace), 1000);
    EXPECT_THAT(never.run.err, HasSubstr("--spool-dir"));

    const Recording later = record(scenario("no-descriptors", "5000"));
    EXPECT_GT(later.calls(queryName()).size(), 4500);
    EXPECT_GE(later.calls(queryName()).size() + lost(*later.trace), 6000);
}

TEST_P(Survival, RunsOnWhenTheSpoolsDiskFills) {
    const ScratchFolder disk;
    const auto result = runWithSmallDisk(
        disk.path(), recordCommand(scenario("fill-disk", disk.path()), {"--spool-dir", disk.path()}));
    if (!result) GTEST_SKIP() << "This user may not mount a small disk in a namespace.";
    const Recording recording{*result, openTrace(output())};
    EXPECT_EQ(result->status, 0) << *result;
    EXPECT_EQ(recording.reported("finished"), 1);
    const std::uint64_t kept = recording.calls(queryName()).size() + recording.calls(launchName()).size();
    EXPECT_LT(kept, 1'003'020);
    EXPECT_GE(kept + lost(*recording.trace), 1'003'020) << "What is not kept is counted.";
}

TEST_P(Survival, RunsOnWhenTheCapturesDiskFills) {
    const ScratchFolder kept;
    const auto result =
        runWithSmallDisk(m_scratch.path(), recordCommand(scenario("fill-disk", m_scratch.path())),
                         R"(cp "$CAPTURE.partial" )" + kept.path().string());
    if (!result) GTEST_SKIP() << "This user may not mount a small disk in a namespace.";
    const Recording recording{*result, openTrace(kept / "out.lsc.partial")};
    EXPECT_EQ(result->status, 125) << *result;
    EXPECT_THAT(result->err, HasSubstr("no space left"));
    EXPECT_EQ(recording.reported("finished"), 1);
    EXPECT_GE(recording.trace->launchCount(), 20);
    EXPECT_GE(recording.trace->eventCount() + lost(*recording.trace), 1'006'040)
        << "What is not kept is counted.";
}

TEST_P(Survival, TheSpoolIsPrivateAndHoldsNoSecret) {
    const ScratchFolder parent;
    const std::string look = R"(dirname "$LANESCOPE_SPOOL"; find "$LANESCOPE_SPOOL" -perm /077;
                                ! grep -r swordfish "$LANESCOPE_SPOOL")";
    const ProcessResult result = run(
        recordCommand(scenario("run-shell", look), {"--spool-dir", parent.path()}), {"API_TOKEN=swordfish"});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(result.out, parent.path().string() + '\n');
    EXPECT_TRUE(std::filesystem::is_empty(parent.path()));
}

INSTANTIATE_FOR_HIP_AND_OPENCL(Survival);

}  // namespace
}  // namespace lanescope::test
