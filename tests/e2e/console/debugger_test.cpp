// ROCgdb's commands on a work-group of 69 in a divergent function, in waves of 64 and of 32.

#include <fmt/core.h>

#include <thread>

#include "core/console/console.h"
#include "core/lanes/launch_study.h"
#include "core/lsc/open.h"
#include "core/replay/saved_launch.h"
#include "tests/e2e/console/console_fixture.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

struct Gpu {
    const char* name;
    const char* architecture;
    const char* program;
    unsigned waveSize;
};

class DebuggerTest : public testing::TestWithParam<Gpu> {
protected:
    void SetUp() override {
        const std::filesystem::path program = buildPath("tests/programs") / GetParam().program;
        if (!std::filesystem::exists(program.parent_path())) GTEST_SKIP() << "HIP 6.3.3 is not installed.";
        const ProcessResult recorded =
            runLanescope({"record", fmt::format("--emulate={}", GetParam().architecture), "--dump", "-o",
                          m_capture, "--", program});
        ASSERT_EQ(recorded.status, 0) << recorded;
        open(0);
    }

    void open(std::uint64_t launch) {
        m_console.reset();
        m_session = openLaneSession(openTrace(m_capture), launch);
        m_console.emplace(*m_session);
    }

    /// Output, then errors. LAST stands for the last wave's thread, both ways.
    std::string run(std::string command) {
        const std::string last = std::to_string(m_session->shape().waveCount);
        if (const std::size_t at = command.find("LAST"); at != std::string::npos)
            command.replace(at, 4, last);
        const ConsoleResult result = m_console->execute(command);
        std::string text = withoutAddresses(result.output + result.error);
        for (const std::string before : {"1:1:1:", "hread "}) {
            for (std::size_t at = text.find(before + last); at != std::string::npos;
                 at = text.find(before + last, at + 1))
                text.replace(at + before.size(), 1, "LAST");
        }
        return text;
    }

    std::string valueOf(const std::string& expression) {
        return m_session->evaluate(expression, m_session->focus(), {}).text;
    }
    std::uint32_t line() { return m_session->wave(m_session->selectedThread()).place.location.value().line; }

    void stopInOdd() {
        run("break odd if number == 65");
        ASSERT_EQ(run("continue"),
                  "[Switching to thread LAST, lane 1 (AMDGPU Lane 1:1:1:LAST/1 (0,0,0)[65,0,0])]\n\n"
                  "Thread LAST \"branch\" hit Breakpoint 1, with lane 1, odd (number=65) at "
                  "divergent_kernels.hip:13\n13\t    int doubled = 2 * number;\n");
    }

    static std::ptrdiff_t linesIn(const std::string& text) { return std::ranges::count(text, '\n'); }

    ScratchFolder m_scratch;
    std::string m_capture = m_scratch / "run.lsc";
    std::unique_ptr<LaneSession> m_session;
    std::optional<Console> m_console;
};

/// The newer GPUs need the newer runtime.
class EveryGpuTest : public DebuggerTest {};

TEST_P(DebuggerTest, ListsAndSelectsLanes) {
    ASSERT_NO_FATAL_FAILURE(stopInOdd());
    EXPECT_EQ(run("print $_lane_count"), "$1 = 5\n");
    EXPECT_EQ(valueOf("$_wave_id"), fmt::format("\"(0,0,0)/{}\"", 64 / GetParam().waveSize));
    EXPECT_EQ(
        run("info lanes -all 2-3 5"),
        "  Id   State Target Id                             Frame\n"
        "  2    I     AMDGPU Lane 1:1:1:LAST/2 (0,0,0)[66,0,0] (inactive)\n"
        "  3    A     AMDGPU Lane 1:1:1:LAST/3 (0,0,0)[67,0,0] odd (number=67) at divergent_kernels.hip:13\n"
        "  5    U     AMDGPU Lane 1:1:1:LAST/5 (0,0,0)[?,?,?]  (unused)\n");
    EXPECT_EQ(linesIn(run("info lanes")), 1 + 5);
    EXPECT_EQ(linesIn(run("info lanes -active")), 1 + 2);
    EXPECT_EQ(linesIn(run("info lanes -inactive")), 1 + 3);
    EXPECT_EQ(linesIn(run("info lanes -all")), 1 + GetParam().waveSize);
    EXPECT_EQ(run("info lanes -1"), "Unrecognized option at: -1\n");
    EXPECT_EQ(run("info lanes 64"), "No lanes match '64'.\n");
    EXPECT_EQ(run("lane -1"), "Lane -1 does not exist on this thread.\n");
    EXPECT_EQ(run("lane 64"), "Lane 64 does not exist on this thread.\n");
    EXPECT_THAT(run("lane 2"), EndsWith("odd (number=<lane inactive>) at divergent_kernels.hip:13\n13\t    "
                                        "int doubled = 2 * number;\nwarning: Current lane is inactive.\n"));
    EXPECT_THAT(run("thread 1"),
                StartsWith("[Switching to thread 1, lane 0 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]\n"));
    run("thread LAST");
    EXPECT_EQ(run("lane"), "[Current lane is 2, thread LAST (AMDGPU Lane 1:1:1:LAST/2 (0,0,0)[66,0,0])]\n");
    EXPECT_EQ(run("print $_lane"), "$2 = 2\n");

    EXPECT_THAT(run("info threads"),
                AllOf(HasSubstr("AMDGPU Wave 1:1:1:1 (0,0,0)/0 "), HasSubstr("(at a barrier)\n")));
    EXPECT_THAT(run("info agents"),
                AllOf(HasSubstr("* 1    A     AMDGPU Agent"), HasSubstr(GetParam().architecture)));
    EXPECT_THAT(run("info queues"), HasSubstr("* 1    AMDGPU Queue 1:1 (QID 0) HSA "));
    EXPECT_THAT(run("info dispatches"), EndsWith("(PKID 0) [69,1,1] [69,1,1]  ?     branch(int*, Scale)\n"));
    EXPECT_THAT(run("info dispatches -full"), HasSubstr("Shared(276), Private("));
    EXPECT_EQ(run("info dispatches 0-5"), run("info dispatches"));
    EXPECT_EQ(run("info dispatches 2"), "No active dispatches match '2'.\n");
}

TEST_P(DebuggerTest, AppliesCommandsToLanesAndThreads) {
    ASSERT_NO_FATAL_FAILURE(stopInOdd());
    EXPECT_EQ(run("lane apply 3 1 print number"),
              "\nLane 3 (AMDGPU Lane 1:1:1:LAST/3 (0,0,0)[67,0,0]):\n$1 = 67\n\nLane 1 (AMDGPU Lane "
              "1:1:1:LAST/1 (0,0,0)[65,0,0]):\n$2 = 65\n");
    EXPECT_EQ(run("lane apply all -inactive -q print threadIdx.x"), "$3 = 64\n$4 = 66\n$5 = 68\n");
    EXPECT_EQ(run("lane apply 4-5 -all -q print threadIdx.x"), "$6 = 68\n$7 = <lane unused>\n");
    EXPECT_EQ(run("lane apply 0 2 -active print 1"), "");
    EXPECT_EQ(run("lane apply all -q print number + 1"), "value is not available: lane inactive\n");
    EXPECT_EQ(run("lane apply 0-1 -q -c print number + 1"),
              "value is not available: lane inactive\n$8 = 66\n");
    EXPECT_EQ(run("lane apply 0-2 -s print number + 1"),
              "\nLane 1 (AMDGPU Lane 1:1:1:LAST/1 (0,0,0)[65,0,0]):\n$9 = 66\n");
    EXPECT_EQ(run("lane apply -1 print 1"), "negative value\n");
    EXPECT_EQ(run("lane apply 1"), "Please specify a command following the lane ID list\n");

    EXPECT_THAT(run("thread apply all print $_lane_count"),
                AllOf(StartsWith("\nThread LAST (AMDGPU Wave 1:1:1:LAST "), HasSubstr("$10 = 5\n"),
                      EndsWith(fmt::format(" = {}\n", GetParam().waveSize))));
    EXPECT_THAT(run("thread apply all -ascending print $_lane_count"),
                AllOf(StartsWith("\nThread 1 (AMDGPU Wave 1:1:1:1 (0,0,0)/0):\n"), EndsWith(" = 5\n")));
    EXPECT_EQ(linesIn(run("thread apply all -q lane apply all -q print $_lane")), 69);
    EXPECT_EQ(valueOf("threadIdx.x"), "65");

    EXPECT_EQ(linesIn(run("thread find AMDGPU Lane")), 69);
    EXPECT_EQ(run("thread find \\[68,"),
              "Thread LAST, lane 4 has target id 'AMDGPU Lane 1:1:1:LAST/4 (0,0,0)[68,0,0]'\n");
    EXPECT_EQ(run("thread find nothing"), "No threads match 'nothing'.\n");
    EXPECT_THAT(run("thread find ["), StartsWith("Invalid regexp ("));
}

TEST_P(EveryGpuTest, ReadsVariablesThroughCallsAndInlining) {
    EXPECT_EQ(m_session->shape().waveSize, GetParam().waveSize);
    ASSERT_NO_FATAL_FAILURE(stopInOdd());
    EXPECT_EQ(run("next"), "14\t    return doubled + table[number % 4];\n");
    EXPECT_EQ(run("info locals"), "doubled = 130\n");
    EXPECT_EQ(run("info args"), "number = 65\n");
    EXPECT_EQ(run("print doubled + table[number % 4]"), "$1 = 150\n");
    EXPECT_EQ(run("x/3dw table + 1"), "ADDRESS:\t20\t30\t40\n");
    EXPECT_EQ(run("backtrace"),
              "#0  odd (number=65) at divergent_kernels.hip:14\n#1  ADDRESS in branch (out=ADDRESS, "
              "scale=...) at divergent_kernels.hip:27\n");
    EXPECT_THAT(run("frame 1"), EndsWith("27\t        sum = odd(item);\n"));
    EXPECT_EQ(run("print scale"), "$2 = {factor = 1.5, offset = 7}\n");
    EXPECT_EQ(run("print tile[2]@3"), "$3 = {10, 46, 13}\n");
    EXPECT_EQ(run("print tile[68]"), "$4 = <uninitialized>\n");
    EXPECT_EQ(run("lane apply 0 -q print item"), "$5 = 64\n");
    EXPECT_EQ(run("x/2dw local#8"), "local#0x8:\t10\t46\n");
    EXPECT_EQ(valueOf("blockIdx.x * blockDim.x + threadIdx.x + gridDim.x + warpSize"),
              std::to_string(66 + GetParam().waveSize));
    EXPECT_EQ(run("print doubled"), "No symbol \"doubled\" in current context.\n");
    EXPECT_EQ(run("up"), "Initial frame selected; you can't go up.\n");
    run("down");
    EXPECT_THAT(run("finish"), AllOf(StartsWith("Run till exit from #0  odd (number=65)"),
                                     EndsWith("Value returned is $6 = 150\n")));

    run("break 7 thread 1");
    run("run");
    EXPECT_THAT(run("backtrace"),
                AllOf(HasSubstr("Scale::apply (this=private_lane#"), HasSubstr(" in even (number=0, scale=@"),
                      EndsWith("#2  branch (out=ADDRESS, scale=...) at divergent_kernels.hip:29\n")));
    run("lane 6");
    EXPECT_EQ(valueOf("factor * value + this->offset"), "16");
    run("delete");
    EXPECT_EQ(run("continue"),
              "[The launch has ended]\nThe launch reproduced its recorded output, bit for bit.\n");
    EXPECT_EQ(valueOf("out[3]"), "150");
}

TEST_P(DebuggerTest, ShowsCodeAndRegisters) {
    ASSERT_NO_FATAL_FAILURE(stopInOdd());
    EXPECT_THAT(run("list"), HasSubstr("\n12\t__device__ __attribute__((noinline)) int odd(int number) {\n"));
    EXPECT_THAT(run("disassemble"), AllOf(StartsWith("Dump of assembler code for function odd(int):\n"),
                                          HasSubstr("\n=> ADDRESS <+")));
    EXPECT_THAT(run("x/2i $pc"), StartsWith("=> ADDRESS <odd(int)+"));
    EXPECT_EQ(run("info registers exec"), "exec           0xa                 10\n");
    EXPECT_EQ(valueOf("sizeof($v0) + sizeof($exec)"),
              std::to_string(4 * GetParam().waveSize + GetParam().waveSize / 8));
    EXPECT_EQ(run("whatis number * 0.5f"), "type = float\n");
    EXPECT_EQ(run("display/x number"), "1: /x number = 0x41\n");
    EXPECT_THAT(run("stepi"), EndsWith("\n1: /x number = 0x41\n"));
    const std::string pc = valueOf("(long)$pc");
    run("reverse-stepi");
    run("break *" + pc);
    EXPECT_THAT(run("continue"), HasSubstr("hit Breakpoint 2, with lanes [1 3], "));
    EXPECT_EQ(valueOf("(long)$pc"), pc);
}

TEST_P(DebuggerTest, StepsBothWays) {
    run("thread LAST");
    run("break 26");
    run("continue");
    run("delete");
    // Each step back retraces one forwards, to the instruction.
    for (const std::string motion : {"step", "next", "stepi", "nexti"}) {
        std::vector<std::string> places;
        for (int i = 0; i < 5; ++i) {
            places.push_back(valueOf("$_step"));
            run(motion);
        }
        for (; !places.empty(); places.pop_back()) {
            run("reverse-" + motion);
            EXPECT_EQ(valueOf("$_step"), places.back()) << motion;
        }
    }
    run("next");
    EXPECT_EQ(line(), 29);
    run("next");
    EXPECT_EQ(line(), 27);
    EXPECT_THAT(run("step"), HasSubstr("odd (number="));
    EXPECT_THAT(run("reverse-finish"),
                AllOf(StartsWith("Run back to call of #0  odd"), EndsWith("27\t        sum = odd(item);\n")));
    EXPECT_THAT(run("x/i $pc"), HasSubstr("s_swappc_b64"));
    run("nexti");
    EXPECT_EQ(line(), 27);
    EXPECT_EQ(run("finish"), "\"finish\" not meaningful in the outermost frame.\n");

    run("continue");
    run("break odd if number == 3");
    EXPECT_THAT(run("reverse-continue"),
                HasSubstr("Thread 1 \"branch\" hit Breakpoint 2, with lane 3, odd (number=3)"));
    run("up");
    EXPECT_EQ(valueOf("out[3]"), "0");
    EXPECT_THAT(run("reverse-continue"), StartsWith("\nNo more reverse-execution history.\n"));
    EXPECT_EQ(valueOf("$_step"), "0");
}

TEST_P(DebuggerTest, WatchesValuesAndFindsWriters) {
    EXPECT_EQ(run("break 31 if nothing"), "No symbol \"nothing\" in current context.\n");
    EXPECT_THAT(run("who-wrote out[3]"),
                AllOf(StartsWith("This lane is about to make the only write to it.\n"),
                      EndsWith("33\t    out[item] = tile[68 - item];\n")));
    EXPECT_EQ(valueOf("item"), "3");
    EXPECT_EQ(run("watch tile[68 - item]"), "Watchpoint 1: tile[68 - item]\n");
    EXPECT_THAT(
        run("reverse-continue"),
        AllOf(HasSubstr("[65,0,0])]\n"),
              HasSubstr(
                  "hit Watchpoint 1: tile[68 - item]\n\nOld value = 150\nNew value = <uninitialized>\n")));
    run("watch sum");
    EXPECT_THAT(run("reverse-continue"), HasSubstr("Watchpoint 2: sum\n\nOld value = 150\nNew value = 0\n"));
    EXPECT_THAT(run("continue"), HasSubstr("Watchpoint 2: sum\n\nOld value = 0\nNew value = 150\n"));
    run("disable 1");
    run("rwatch tile[65]");
    EXPECT_THAT(run("continue"), AllOf(HasSubstr("[3,0,0])]\n"),
                                       HasSubstr("Hardware read watchpoint 3: tile[65]\n\nValue = 150\n")));
    EXPECT_THAT(run("info watchpoints 1"), HasSubstr("1       watchpoint     keep n  "));
    EXPECT_EQ(run("delete 1-3 9"), "No breakpoint number 9.\n");
    EXPECT_THAT(run("who-wrote table[1]"), StartsWith("No lane of this launch wrote it.\n"));

    run("break 14 thread 1");
    run("condition 4 number > 4");
    EXPECT_THAT(run("continue"), HasSubstr("with lanes [5 7 9 "));
    run("watch doubled + 1");
    EXPECT_THAT(run("continue"), HasSubstr("Watchpoint 5 deleted because the program has left the block"));
}

TEST_P(DebuggerTest, RunsInTheBackground) {
    // With -1 for its last turn, the loop goes on for minutes.
    SavedLaunch endless = loadSavedLaunch(openTrace(m_capture), 1);
    std::ranges::fill(std::span(endless.launch.arguments).subspan(8, 4), std::byte{0xFF});
    m_console.reset();
    m_session = openLaneSession(std::move(endless));
    m_console.emplace(*m_session);
    run("break 39 if turns < 0");
    EXPECT_EQ(run("continue&"), "Continuing.\n");
    run("thread LAST");
    EXPECT_EQ(run("info lanes -all 4-5"),
              "  Id   State Target Id                             Frame\n"
              "  4    R     AMDGPU Lane 1:1:1:LAST/4 (0,0,0)[68,0,0] (running)\n"
              "  5    U     AMDGPU Lane 1:1:1:LAST/5 (0,0,0)[?,?,?]  (running)\n");
    EXPECT_EQ(run("print $_lane_count"), "$1 = 5\n");
    EXPECT_EQ(run("print turns"), "Selected thread is running.\n");
    EXPECT_THAT(run("step"), StartsWith("Cannot execute this command while the target is running."));
    EXPECT_THAT(run("interrupt"), HasSubstr("received signal SIGINT, Interrupt.\n"));
    EXPECT_THAT(run("info lanes 4"), HasSubstr("  4    A "));

    run("condition 1");
    run("continue &");
    std::optional<ConsoleResult> stop;
    while (!(stop = m_console->poll())) std::this_thread::yield();
    EXPECT_THAT(stop->output, HasSubstr("hit Breakpoint 1"));
    EXPECT_FALSE(m_console->isRunning());
}

TEST_P(DebuggerTest, GoesFarBackToTheSameState) {
    open(1);
    const auto stateAt = [&](std::uint64_t step) {
        run(fmt::format("goto-step {}", step));
        EXPECT_EQ(valueOf("$_step"), std::to_string(step));
        return run("info registers") + valueOf("turns");
    };
    std::map<std::uint64_t, std::string> states;
    for (const std::uint64_t step : {900, 49'999, 50'001, 1'234'567, 3'000'000}) states[step] = stateAt(step);
    for (const std::uint64_t step : {1'234'567, 50'001, 3'000'000, 900, 49'999})
        EXPECT_EQ(stateAt(step), states[step]);
    stateAt(3'000'000);
    run("break 39 if turns == 30000");
    run("reverse-continue");
    EXPECT_EQ(valueOf("turns"), "30000");
}

TEST_P(DebuggerTest, CountsLinesAndAccesses) {
    const std::shared_ptr<const LaunchStudy> study = m_session->replayControl()->study();
    const LaunchProfile profile = study->profile(kUsualProfileLength, {});
    const auto& lines = std::ranges::find_if(profile.lines, [](const auto& it) {
                            return it.first.ends_with("divergent_kernels.hip");
                        })->second;
    EXPECT_EQ(lines.at(13).executions, m_session->shape().waveCount);
    EXPECT_NEAR(lines.at(13).activeShare(), 34.0 / 69, 1e-9);
    const WavePath path = study->pathOf(m_session->shape().waveCount, 1'000'000, {});
    EXPECT_TRUE(path.isComplete);
    for (const unsigned lanes : {0b11111, 0b01010, 0b10101})
        EXPECT_NE(std::ranges::find(path.stretches, lanes, &WavePath::Stretch::activeLanes),
                  path.stretches.end());

    open(1);
    EXPECT_FALSE(m_session->replayControl()->study()->profile(1000, {}).isComplete);
    open(2);
    const std::vector<AccessSummary> accesses =
        m_session->replayControl()->study()->profile(kUsualProfileLength, {}).accesses;
    EXPECT_EQ(accesses.at(0).where(), "divergent_kernels.hip:45");
    EXPECT_THAT((std::array{accesses.at(0).verdict(), accesses.at(1).verdict()}),
                testing::UnorderedElementsAre("bank conflicts, 32.0 times", StartsWith("uncoalesced, ")));
    EXPECT_EQ(accesses.at(2).verdict(), "");
    EXPECT_THAT(run("info accesses"), HasSubstr("LDS store"));
}

constexpr std::array<Gpu, 5> kGpus{{{"gfx90a", "gfx90a", "system/divergent", 64},
                                    {"gfx1030", "gfx1030", "system/divergent", 32},
                                    {"gfx942", "gfx942", "rocm6/divergent_newer", 64},
                                    {"gfx1100", "gfx1100", "rocm6/divergent_newer", 32},
                                    {"gfx1100_wave64", "gfx1100", "rocm6/divergent_wide", 64}}};
constexpr auto kNameOf = [](const auto& gpu) { return gpu.param.name; };
INSTANTIATE_TEST_SUITE_P(On, DebuggerTest, testing::Values(kGpus[0], kGpus[1]), kNameOf);
INSTANTIATE_TEST_SUITE_P(On, EveryGpuTest, testing::ValuesIn(kGpus), kNameOf);

TEST_F(ConsoleTest, SaysWhatOptimisedCodeHasLost) {
    record("divergent_optimised");
    EXPECT_THAT(
        lanes({"break odd if number == 65", "continue", "info locals", "up", "info args",
               "print scale.offset", "break 7", "continue", "backtrace"})
            .out,
        AllOf(HasSubstr("doubled = <optimized out>\n"),
              HasSubstr("scale@entry = {factor = 1.5, offset = 7}\n$1 = 7  (from the parameters as they were "
                        "passed)\n"),
              HasSubstr("#1  even (number=64, scale=<optimized out>) at divergent_kernels.hip:18\n")));
    // A step over a line that is all inlined calls stays in the caller.
    EXPECT_THAT(lanes({"break 27", "continue", "delete", "next", "step"}).out,
                HasSubstr("\n29\t        sum = even(item, scale);\neven (number="));
}

TEST_F(ConsoleTest, FindsSourceThatWasLeftOut) {
    runLanescope({"record", "--emulate", "--dump", "--no-source", "-o", m_capture, "--",
                  buildPath("tests/programs/system/divergent")});
    const std::filesystem::path source = sourcePath("tests/e2e/console/divergent_kernels.hip");
    std::filesystem::create_directory(m_scratch / "moved here");
    std::filesystem::copy(source, m_scratch / "moved here");
    const ProcessResult result =
        lanes({"list 13,13",
               fmt::format("set substitute-path '{}' '{}'", source.parent_path().string(),
                           (m_scratch.path() / "moved here").string()),
               "list 13,13"});
    EXPECT_THAT(result.err, StartsWith("The capture does not hold "));
    EXPECT_EQ(result.out, "13\t    int doubled = 2 * number;\n");
}

TEST_F(ConsoleTest, DebugsAnOpenClKernelFromItsSource) {
    runLanescope(
        {"record", "--dump", "-o", m_capture, "--", buildPath("tests/programs/opencl_pipeline"), "nan"});
    const ProcessResult result = runLanescope(
        {"lanes", m_capture, "--launch", "32", "--arch", "gfx1100", "-ex", "who-wrote out[77]", "-ex",
         "print get_global_id(0) + warpSize", "-ex", "print isnan(share)", "-ex", "print in[i] - floor"});
    EXPECT_THAT(result.out, EndsWith("$1 = 109\n$2 = 1\n$3 = 0\n")) << result;
}

TEST_F(ConsoleTest, NamesARuntimeThatIsTooOldForTheGpu) {
    EXPECT_THAT(runLanescope(
                    {"emulate", "--arch", "gfx942", "--", buildPath("tests/programs/system/divergent_newer")})
                    .err,
                HasSubstr("HIP 5.2 does not know the gfx942"));
}

}  // namespace
}  // namespace lanescope::test
