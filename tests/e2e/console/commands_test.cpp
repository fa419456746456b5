// How commands are typed, completed, explained and refused.

#include "core/console/console.h"
#include "core/lsc/open.h"
#include "tests/e2e/console/console_fixture.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

TEST_F(ConsoleTest, RefusesWhatItCannotDoByName) {
    recordMachineKernel("fill_registers");
    expectSession(1, R"(
(lanes) frobnicate 3
! Undefined command: "frobnicate".  Try "help".
(lanes) info frobs
! Undefined info command: "frobs".  Try "help info".
(lanes) st
! Ambiguous command "st": starti, step, stepi.
(lanes) until
! "until" is not available; "help" lists what is.
(lanes) step&
! Only "continue" and "run" can go on in the background.
(lanes) print item
! No symbol "item" in current context.
(lanes) info locals
No symbol table info available.
(lanes) print $s8 = 1
! A replayed launch cannot be changed.
(lanes) set breakpoint pending on
(lanes) set pagination on
! This setting is always "off".
(lanes) p $pc
$1 = (void (*)()) ADDRESS <fill_registers()>
)");
}

TEST_F(ConsoleTest, HelpsAndQuits) {
    recordMachineKernel("fill_registers");
    expectSession(0, R"(
(lanes) help si
Usage: stepi [N]
Also spelled: si
Run one instruction of the selected wave, or N.
(lanes) q
(lanes) frobnicate
)");
    const std::string help = lanes({"help"}).out;
    EXPECT_THAT(help, StartsWith("break [LOCATION] "));
    EXPECT_THAT(help, testing::Not(HasSubstr("\nadvance")));
    EXPECT_THAT(
        lanes({"h info"}).out,
        StartsWith("info threads [IDS]                         List the waves that have not ended.\n"));
}

TEST_F(ConsoleTest, ReadsCommandsFromStandardInput) {
    recordMachineKernel("fill_registers");
    const ProcessResult result = lanes({}, {.input = "# One step only\nstepi\n\nnonsense\r\nprint $pc\n"});
    EXPECT_EQ(result.out, "ADDRESS in fill_registers ()\n$1 = (void (*)()) ADDRESS <fill_registers()+4>\n");
    EXPECT_EQ(result.err, "Undefined command: \"nonsense\".  Try \"help\".\n");
    EXPECT_EQ(result.status, 1);
}

TEST_F(ConsoleTest, KeepsControlCharactersFromTheTerminal) {
    recordMachineKernel("greet");
    const ProcessResult result = lanes({"continue", "break \033[2J"});
    EXPECT_THAT(result.out, StartsWith("\\x1b[2Jhello\tlane\n[The launch has ended]\n"));
    EXPECT_EQ(result.err, "Function \"\\x1b[2J\" not defined.\n");
}

/// What only a prompt uses, which `-ex` cannot reach.
class PromptTest : public ConsoleTest {
protected:
    void SetUp() override {
        ASSERT_NO_FATAL_FAILURE(recordSourceKernels());
        m_session = openLaneSession(openTrace(m_capture), 0);
        m_console.emplace(*m_session);
    }

    std::unique_ptr<LaneSession> m_session;
    std::optional<Console> m_console;
};

TEST_F(PromptTest, GreetsWithTheLaunch) {
    EXPECT_EQ(withoutAddresses(m_console->greeting()),
              "diverge(int*)\n"
              "Grid 2 × 1 × 1, work-group 69 × 1 × 1: 4 waves of 64 lanes. Type \"help\" for the commands.\n"
              "[Current thread is 1, lane 0 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]\n"
              "#0  diverge (out=ADDRESS) at source_kernels.hip:8\n"
              "8\t__global__ void diverge(int* out) {\n");
}

TEST_F(PromptTest, CompletesCommandsAndTheirArguments) {
    EXPECT_THAT(m_console->complete("st"), ElementsAre("starti", "step", "stepi"));
    EXPECT_THAT(m_console->complete("i a"), ElementsAre("accesses", "agents", "args"));
    EXPECT_THAT(m_console->complete("help info l"), ElementsAre("lanes", "locals"));
    EXPECT_THAT(m_console->complete("info lanes -a"), ElementsAre("-active", "-all"));
    EXPECT_THAT(m_console->complete("b tri"), ElementsAre("triple"));
    EXPECT_THAT(m_console->complete("p/x $exec & $_l"), ElementsAre("$_lane", "$_lane_count"));
    EXPECT_THAT(m_console->complete("i r ex"), ElementsAre("exec"));
    EXPECT_THAT(m_console->complete("adv"), IsEmpty());
    EXPECT_THAT(m_console->complete("print val"), ElementsAre("value"));
    EXPECT_THAT(m_console->complete("nonsense "), IsEmpty());
}

TEST_F(PromptTest, AnEmptyLineRepeatsAStepButNotABreak) {
    m_console->execute("step");
    EXPECT_EQ(m_console->execute("").output, "10\t    int value = item;\n");
    EXPECT_EQ(m_console->execute(" ").output, "11\t    if (item % 2 == 0) {\n");
    m_console->execute("break 16");
    EXPECT_EQ(m_console->execute("").output, "");
}

TEST_F(PromptTest, AnInterruptedRunGoesOn) {
    const std::stop_source interrupt;
    interrupt.request_stop();
    EXPECT_EQ(withoutAddresses(m_console->execute("continue", interrupt.get_token()).output),
              "\nThread 1 \"diverge\" received signal SIGINT, Interrupt.\n"
              "diverge (out=ADDRESS) at source_kernels.hip:8\n"
              "8\t__global__ void diverge(int* out) {\n");
    EXPECT_THAT(m_console->execute("continue").output, StartsWith("[The launch has ended]\n"));
}

}  // namespace
}  // namespace lanescope::test
