// Records our own HIP programs on the emulated GPU, and types at `lanescope lanes` as a user would.

#include "core/console/console.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "core/lsc/open.h"
#include "tests/support/hip_runtime_test.h"
#include "tests/support/process.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr std::string_view kPrompt = "(lanes) ";
constexpr std::string_view kErrorMark = "! ";

/// Code is loaded at another address in each run.
std::string withoutAddresses(std::string text) {
    constexpr std::size_t kAddressDigits = 12;
    for (std::size_t at = text.find("0x"); at != std::string::npos; at = text.find("0x", at + 1)) {
        const std::size_t first = text.find_first_not_of('0', at + 2);
        const std::size_t end = text.find_first_not_of("0123456789abcdef", first);
        if (end - first == kAddressDigits) text.replace(at, end - at, "ADDRESS");
    }
    return text;
}

class ConsoleTest : public testing::Test {
protected:
    void record(const std::string& program, const std::string& argument = "") {
        const ProcessResult recorded = runLanescope({"record", "--emulate", "--dump", "-o", m_capture, "--",
                                                     buildPath("tests/programs/system") / program, argument});
        ASSERT_THAT(recorded.err, HasSubstr("dumped")) << recorded;
    }

    /// Launch 0 is diverge, on two work-groups of 69; launch 1 is reverse, on one of 128.
    void recordSourceKernels() { record("console_source"); }
    void recordMachineKernel(const std::string& kernel) { record("console_machine", kernel); }

    ProcessResult lanes(const std::vector<std::string>& commands, const ProcessOptions& options = {}) const {
        std::vector<std::string> arguments{"lanes", m_capture, "--launch", std::to_string(m_launch)};
        for (const std::string& command : commands) arguments.insert(arguments.end(), {"-ex", command});
        ProcessResult result = runLanescope(arguments, options);
        result.out = withoutAddresses(result.out);
        result.err = withoutAddresses(result.err);
        return result;
    }

    /// After its first line end, `transcript` has commands after kPrompt, the whole of standard error after
    /// kErrorMark, and the whole of standard output.
    void expectSession(int status, const std::string& transcript) const {
        std::vector<std::string> commands;
        std::string out;
        std::string err;
        std::istringstream lines(transcript.substr(1));
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with(kPrompt)) {
                commands.push_back(line.substr(kPrompt.size()));
            } else if (line.starts_with(kErrorMark)) {
                err += line.substr(kErrorMark.size()) + '\n';
            } else {
                out += line + '\n';
            }
        }
        const ProcessResult result = lanes(commands);
        EXPECT_EQ(result.out, out);
        EXPECT_EQ(result.err, err);
        EXPECT_EQ(result.status, status);
    }

    ScratchFolder m_scratch;
    std::string m_capture = m_scratch / "run.lsc";
    int m_launch = 0;
};

TEST_F(ConsoleTest, StartsWithEveryWaveAtTheFirstInstruction) {
    recordSourceKernels();
    expectSession(0, R"(
(lanes) info threads
  Id   Target Id                     Frame
* 1    AMDGPU Wave 1:1:1:1 (0,0,0)/0 diverge () at source_kernels.hip:8
  2    AMDGPU Wave 1:1:1:2 (0,0,0)/1 diverge () at source_kernels.hip:8
  3    AMDGPU Wave 1:1:1:3 (1,0,0)/0 diverge () at source_kernels.hip:8
  4    AMDGPU Wave 1:1:1:4 (1,0,0)/1 diverge () at source_kernels.hip:8
(lanes) i th 4 2-2 4-9
  Id   Target Id                     Frame
  2    AMDGPU Wave 1:1:1:2 (0,0,0)/1 diverge () at source_kernels.hip:8
  4    AMDGPU Wave 1:1:1:4 (1,0,0)/1 diverge () at source_kernels.hip:8
(lanes) info threads 5
No threads match '5'.
(lanes) thread
[Current thread is 1, lane 0 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]
(lanes) lane
[Current lane is 0, thread 1 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]
)");
}

TEST_F(ConsoleTest, ShowsWhichLanesOfAPartialWaveTakeEachBranch) {
    recordSourceKernels();
    expectSession(0, R"(
(lanes) thread 2
[Switching to thread 2, lane 0 (AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0])]
#0  diverge () at source_kernels.hip:8
8	__global__ void diverge(int* out) {
(lanes) print $_lane_count
$1 = 5
(lanes) break 12
Breakpoint 1 at ADDRESS: file source_kernels.hip, line 12.
(lanes) break source_kernels.hip:14
Breakpoint 2 at ADDRESS: file source_kernels.hip, line 14.
(lanes) continue
[Switching to thread 2, lane 1 (AMDGPU Lane 1:1:1:2/1 (0,0,0)[65,0,0])]

Thread 2 "diverge" hit Breakpoint 2, with lanes [1 3], diverge () at source_kernels.hip:14
14	        value += 1000;
(lanes) info lanes
  Id   State Target Id                             Frame
  0    I     AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0] (inactive)
* 1    A     AMDGPU Lane 1:1:1:2/1 (0,0,0)[65,0,0] diverge () at source_kernels.hip:14
  2    I     AMDGPU Lane 1:1:1:2/2 (0,0,0)[66,0,0] (inactive)
  3    A     AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0] diverge () at source_kernels.hip:14
  4    I     AMDGPU Lane 1:1:1:2/4 (0,0,0)[68,0,0] (inactive)
(lanes) continue
[Switching to thread 2, lane 0 (AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0])]

Thread 2 "diverge" hit Breakpoint 1, with lanes [0 2 4], diverge () at source_kernels.hip:12
12	        value = triple(value);
(lanes) info lanes -active
  Id   State Target Id                             Frame
* 0    A     AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0] diverge () at source_kernels.hip:12
  2    A     AMDGPU Lane 1:1:1:2/2 (0,0,0)[66,0,0] diverge () at source_kernels.hip:12
  4    A     AMDGPU Lane 1:1:1:2/4 (0,0,0)[68,0,0] diverge () at source_kernels.hip:12
(lanes) info lanes -inactive
  Id   State Target Id                             Frame
  1    I     AMDGPU Lane 1:1:1:2/1 (0,0,0)[65,0,0] (inactive)
  3    I     AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0] (inactive)
(lanes) info lanes -all 63 4-5
  Id   State Target Id                             Frame
  4    A     AMDGPU Lane 1:1:1:2/4 (0,0,0)[68,0,0] diverge () at source_kernels.hip:12
  5    U     AMDGPU Lane 1:1:1:2/5 (0,0,0)[?,?,?]  (unused)
  63   U     AMDGPU Lane 1:1:1:2/63 (0,0,0)[?,?,?] (unused)
(lanes) print/t $exec
$2 = 10101
(lanes) lane $_lane + 3
[Switching to thread 2, lane 3 (AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0])]
#0  diverge () at source_kernels.hip:12
12	        value = triple(value);
! warning: Current lane is inactive.
(lanes) t 1
[Switching to thread 1, lane 0 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]
#0  diverge () at source_kernels.hip:8
8	__global__ void diverge(int* out) {
(lanes) info lanes -inactive
No lanes.
(lanes) t 2
[Switching to thread 2, lane 3 (AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0])]
#0  diverge () at source_kernels.hip:12
12	        value = triple(value);
! warning: Current lane is inactive.
)");
}

TEST_F(ConsoleTest, RefusesLanesAndThreadsInRocgdbsWords) {
    recordSourceKernels();
    expectSession(1, R"(
(lanes) info lanes -1
! Unrecognized option at: -1
(lanes) info lanes -a
! Ambiguous option at: -a
(lanes) info lanes 0 -1
! negative value
(lanes) info lanes 3-1
! inverted range
(lanes) info lanes 64
No lanes match '64'.
(lanes) lane 64
! Lane 64 does not exist on this thread.
(lanes) lane -1
! Lane -1 does not exist on this thread.
(lanes) lane 0x100000000
! Lane 4294967296 does not exist on this thread.
(lanes) lane $v0
! One number is needed here, not a vector: pick a lane, as in $v0[$_lane].
(lanes) thread 5
! Unknown thread 5.
(lanes) thread 0
! Invalid thread ID: 0
(lanes) thread -1
! negative value: -1
(lanes) info threads one
! Invalid thread ID: one
(lanes) lane
[Current lane is 0, thread 1 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]
)");
}

TEST_F(ConsoleTest, StepsThroughBranchesAndCallsIntoTheNextWave) {
    recordSourceKernels();
    expectSession(0, R"(
(lanes) step
9	    int item = threadIdx.x;
(lanes) s 2
11	    if (item % 2 == 0) {
(lanes) si
ADDRESS	11	    if (item % 2 == 0) {
(lanes) s
14	        value += 1000;
(lanes) s
12	        value = triple(value);
(lanes) s
triple () at source_kernels.hip:5
5	    return 3 * value;
(lanes) s 100
[AMDGPU Wave 1:1:1:1 (0,0,0)/0 exited]
[Switching to thread 2, lane 0 (AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0])]
diverge () at source_kernels.hip:8
8	__global__ void diverge(int* out) {
(lanes) info threads 1
No threads match '1'.
)");
}

TEST_F(ConsoleTest, EndsAndStartsAgain) {
    recordSourceKernels();
    expectSession(1, R"(
(lanes) c
[The launch has ended]
The launch reproduced its recorded output, bit for bit.
(lanes) info threads
No threads.
(lanes) step
! The program is not being run.
(lanes) info lanes
! No thread selected.
(lanes) print $pc
! No registers.
(lanes) info registers
! The program has no registers now.
(lanes) disassemble
! No frame selected.
(lanes) list 5,5
5	    return 3 * value;
(lanes) b 16
Breakpoint 1 at ADDRESS: file source_kernels.hip, line 16.
(lanes) run

Thread 1 "diverge" hit Breakpoint 1, with lanes [0-63], diverge () at source_kernels.hip:16
16	    out[blockIdx.x * 69 + item] = value;
(lanes) starti
[Switching to thread 1, lane 0 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]
diverge () at source_kernels.hip:8
8	__global__ void diverge(int* out) {
)");
}

TEST_F(ConsoleTest, KeepsCountsAndDeletesBreakpoints) {
    recordSourceKernels();
    expectSession(0, R"(
(lanes) b diverge
Breakpoint 1 at ADDRESS: file source_kernels.hip, line 9.
(lanes) tbreak +2
Temporary breakpoint 2 at ADDRESS: file source_kernels.hip, line 10.
(lanes) c 5
Not stopped at any breakpoint; argument ignored.

Thread 1 "diverge" hit Breakpoint 1, with lanes [0-63], diverge () at source_kernels.hip:9
9	    int item = threadIdx.x;
(lanes) i b
Num     Type           Disp Enb Address            What
1       breakpoint     keep y   ADDRESS in diverge at source_kernels.hip:9
	breakpoint already hit 1 time
2       breakpoint     del  y   ADDRESS in diverge at source_kernels.hip:10
(lanes) c 3
Will ignore next 2 crossings of breakpoint 1.  Continuing.

Thread 1 "diverge" hit Temporary breakpoint 2, with lanes [0-63], diverge () at source_kernels.hip:10
10	    int value = item;
(lanes) c
[Switching to thread 4, lane 0 (AMDGPU Lane 1:1:1:4/0 (1,0,0)[64,0,0])]

Thread 4 "diverge" hit Breakpoint 1, with lanes [0-4], diverge () at source_kernels.hip:9
9	    int item = threadIdx.x;
(lanes) b twice
Breakpoint 3 at ADDRESS: twice. (2 locations)
(lanes) info breakpoints
Num     Type           Disp Enb Address            What
1       breakpoint     keep y   ADDRESS in diverge at source_kernels.hip:9
	breakpoint already hit 4 times
3       breakpoint     keep y   <MULTIPLE>
3.1                         y   ADDRESS in twice<int> at source_kernels.hip:21
3.2                         y   ADDRESS in twice<float> at source_kernels.hip:21
(lanes) d 3
(lanes) i b 2-3
No breakpoint or watchpoint matching '2-3'.
(lanes) delete breakpoints
(lanes) i b
No breakpoints or watchpoints.
)");
}

TEST_F(ConsoleTest, SaysWhyABreakpointCannotBeSet) {
    recordSourceKernels();
    expectSession(1, R"(
(lanes) break ns::missing
! Function "ns::missing" not defined.
(lanes) break other.hip:3
! No source file named other.hip.
(lanes) break source_kernels.hip:999
! No line 999 in file "source_kernels.hip".
(lanes) break 4294967308
! Line number 4294967308 out of range.
(lanes) break source_kernels.hip:
! malformed linespec error: unexpected end of input
(lanes) break *$pc + 1
! No instruction starts at ADDRESS.
(lanes) break 12 if $_lane == 2
! Conditions on breakpoints are not available yet.
(lanes) delete 1
! No breakpoint number 1.
(lanes) info breakpoints
No breakpoints or watchpoints.
)");
}

TEST_F(ConsoleTest, RunsOtherWavesOnlyAsFarAsABarrierNeeds) {
    recordSourceKernels();
    m_launch = 1;
    const ProcessResult result =
        lanes({"break 28", "continue", "info threads 2", "continue", "info threads 1"});
    EXPECT_THAT(result.out,
                HasSubstr("  2    AMDGPU Wave 1:1:1:2 (0,0,0)/1 reverse () at source_kernels.hip:24\n"));
    EXPECT_THAT(result.out, HasSubstr("Thread 2 \"reverse\" hit Breakpoint 1, with lanes [0-63]"));
    EXPECT_THAT(result.out, EndsWith(" (at a barrier)\n"));
    EXPECT_EQ(result.status, 0) << result;
}

TEST_F(ConsoleTest, ListsSource) {
    recordSourceKernels();
    expectSession(1, R"(
(lanes) list
3	
4	__device__ int triple(int value) {
5	    return 3 * value;
6	}
7	
8	__global__ void diverge(int* out) {
9	    int item = threadIdx.x;
10	    int value = item;
11	    if (item % 2 == 0) {
12	        value = triple(value);
(lanes) list -
1	// Kernels to follow line by line. The console's tests name these lines, and quote them.
2	#include <hip/hip_runtime.h>
(lanes) list -
! Already at the start of source_kernels.hip.
(lanes) list twice,22
21	    return value + value;
22	}
(lanes) list source_kernels.hip:36,36
36	    reverse<<<1, 128>>>(out);
(lanes) l
37	    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
38	}
(lanes) l
! Line number 39 out of range; "source_kernels.hip" has 38 lines.
)");
    EXPECT_THAT(
        lanes({"disassemble /s triple"}).out,
        testing::AllOf(StartsWith("Dump of assembler code for function triple(int):\nsource_kernels.hip:\n"
                                  "4\t__device__ int triple(int value) {\n   ADDRESS <+0>:\t"),
                       HasSubstr("\n5\t    return 3 * value;\n   ADDRESS <+")));
}

TEST_F(ConsoleTest, FollowsInstructionsWithoutDebugInformation) {
    recordMachineKernel("fill_registers");
    expectSession(1, R"(
(lanes) break fill_registers
Breakpoint 1 at ADDRESS
(lanes) b *$pc + 20
Breakpoint 2 at ADDRESS
(lanes) continue

Thread 1 "fill_registers" hit Breakpoint 1, with lanes [0-63], ADDRESS in fill_registers ()
(lanes) stepi 2
ADDRESS in fill_registers ()
(lanes) disas
Dump of assembler code for function fill_registers():
   ADDRESS <+0>:	s_mov_b32 s8, -2
   ADDRESS <+4>:	v_lshlrev_b32_e32 v1, 1, v0
=> ADDRESS <+8>:	v_cvt_f32_u32_e32 v2, v0
   ADDRESS <+12>:	v_mul_f32_e32 v2, 0.5, v2
   ADDRESS <+16>:	v_min_u32_e32 v3, 2, v0
   ADDRESS <+20>:	v_cmp_gt_u32_e32 vcc, 4, v0
   ADDRESS <+24>:	s_endpgm
End of assembler dump.
(lanes) stepi 100

Thread 1 "fill_registers" hit Breakpoint 2, with lanes [0-63], ADDRESS in fill_registers ()
(lanes) disassemble $pc,+4
Dump of assembler code from ADDRESS to ADDRESS:
=> ADDRESS <fill_registers()+20>:	v_cmp_gt_u32_e32 vcc, 4, v0
End of assembler dump.
(lanes) print $pc
$1 = (void (*)()) ADDRESS <fill_registers()+20>
(lanes) print $pc - ($pc - 4)
$2 = 4
(lanes) info breakpoints 2
Num     Type           Disp Enb Address            What
2       breakpoint     keep y   ADDRESS <fill_registers()+20>
	breakpoint already hit 1 time
(lanes) list
! This kernel has no line information: compile it with -g, or use "disassemble".
(lanes) stepi 0
! The count must be at least 1.
)");
}

TEST_F(ConsoleTest, PrintsRegistersInEachFormat) {
    recordMachineKernel("fill_registers");
    expectSession(0, R"(
(lanes) stepi 6
ADDRESS in fill_registers ()
(lanes) print $s8
$1 = -2
(lanes) p/x $s8
$2 = 0xfffffffe
(lanes) p/u $s8
$3 = 4294967294
(lanes) p /d $exec
$4 = -1
(lanes) p $exec
$5 = 18446744073709551615
(lanes) p/t $vcc
$6 = 1111
(lanes) p/z $v1[5]
$7 = 0x0000000a
(lanes) p/o $v1[5]
$8 = 012
(lanes) p/c $v1[33]
$9 = 66 'B'
(lanes) p/c $v1[5]
$10 = 10 '\n'
(lanes) p/f $v2[3]
$11 = 1.5
(lanes) p/f 0xffc00000
$12 = -nan(0x400000)
(lanes) p/f 0x3fb999999999999a
$13 = 0.10000000000000001
(lanes) p $v3
$14 = {0, 1, 2 <repeats 62 times>}
(lanes) p $v0 < 10
$15 = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0 <repeats 54 times>}
(lanes) set print repeats 2
(lanes) p
$16 = {1 <repeats 10 times>, 0 <repeats 54 times>}
(lanes) info registers $vcc s8 v3
vcc            0xf                 15
s8             0xfffffffe          -2
v3             {0x0, 0x1, 0x2 <repeats 62 times>}
(lanes) lane 21
[Switching to thread 1, lane 21 (AMDGPU Lane 1:1:1:1/21 (0,0,0)[21,0,0])]
#0  ADDRESS in fill_registers ()
(lanes) p $v1[$_lane]
$17 = 42
(lanes) p $ + $$[0] + $14[1] + $$16
$18 = 42
(lanes) p/c 200
$19 = -56 '\310'
)");
}

TEST_F(ConsoleTest, ComputesAsCDoes) {
    recordMachineKernel("fill_registers");
    expectSession(1, R"(
(lanes) p $
! History is empty.
(lanes) p 1 + 2 * 3 << 1 | 1
$1 = 15
(lanes) p 10 - 3 - 2
$2 = 5
(lanes) p -7 / 2 * 10 + -7 % 2
$3 = -31
(lanes) p -1 < 1u
$4 = 0
(lanes) p 0x7fffffff + 1
$5 = -2147483648
(lanes) p (1L << 63) / -1
$6 = -9223372036854775808
(lanes) p (-8 >> 1) + ~0 + !0 + 010 + 0b11
$7 = 7
(lanes) p 1 / 0
! Division by zero
(lanes) p 1 << 32
! A 32-bit value cannot be shifted by 32.
(lanes) p 1 +
! A syntax error in expression, near `'.
(lanes) p (1 2)
! A syntax error in expression, near `2)'.
(lanes) p 12a
! Invalid number "12a".
(lanes) p $v0[64]
! no such vector element
(lanes) p $s0[0]
! Only a vector register can be subscripted.
(lanes) p $v200
! This wave has no register or convenience variable "$v200".
(lanes) p $8
! History has not yet reached $8.
(lanes) p $$7
! History does not go back to $$7.
(lanes) p/k 1
! Undefined output format "k".
(lanes) p/xw 1
! Size letters are meaningless in "print" command.
(lanes) info registers v200
! Invalid register `v200'
)");
    EXPECT_EQ(lanes({"print " + std::string(100000, '(')}).err, "The expression is nested too deeply.\n");
}

TEST_F(ConsoleTest, RefusesWhatItCannotDoByName) {
    recordMachineKernel("fill_registers");
    expectSession(1, R"(
(lanes) frobnicate 3
! Undefined command: "frobnicate".  Try "help".
(lanes) info frobs
! Undefined info command: "frobs".  Try "help info".
(lanes) st
! Ambiguous command "st": starti, step, stepi.
(lanes) n
! "next" is not available yet; "help" lists what is.
(lanes) lane apply all print 1
! "lane apply" is not available yet; "help" lists what is.
(lanes) x/4x $pc
! "x" is not available yet; "help" lists what is.
(lanes) continue&
! Running in the background is not available yet.
(lanes) print item
! Variables such as "item" cannot be read yet; "print" shows registers, such as $v0[$_lane].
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
(lanes) h info
info threads [IDS]                         List the waves that have not ended.
info lanes [-all|-active|-inactive] [IDS]  List the lanes of the selected wave.
info registers [NAMES]                     List the registers of the selected wave.
info breakpoints [IDS]                     List the breakpoints.
(lanes) q
(lanes) frobnicate
)");
    const std::string help = lanes({"help"}).out;
    EXPECT_THAT(help, StartsWith("break [LOCATION] "));
    EXPECT_THAT(help, testing::Not(HasSubstr("backtrace")));
}

TEST_F(ConsoleTest, ReadsCommandsFromStandardInput) {
    recordMachineKernel("fill_registers");
    const ProcessResult result = lanes({}, {.input = "# One step only\nstepi\n\nnonsense\r\nprint $pc\n"});
    EXPECT_EQ(result.out, "ADDRESS in fill_registers ()\n$1 = (void (*)()) ADDRESS <fill_registers()+4>\n");
    EXPECT_EQ(result.err, "Undefined command: \"nonsense\".  Try \"help\".\n");
    EXPECT_EQ(result.status, 1);
}

TEST_F(ConsoleTest, StopsAtAFaultOnTheLaneThatMadeIt) {
    recordMachineKernel("store");
    const ProcessResult result = lanes({"continue", "print $_lane"});
    EXPECT_THAT(result.out,
                StartsWith("\nThread 2 \"store\" received signal SIGSEGV, Segmentation fault.\n"));
    EXPECT_THAT(result.out,
                EndsWith("[Switching to thread 2, lane 6 (AMDGPU Lane 1:1:1:2/6 (0,0,0)[70,0,0])]\n"
                         "ADDRESS in store ()\n"
                         "$1 = 6\n"));
    EXPECT_EQ(result.status, 1);
}

TEST_F(ConsoleTest, KeepsControlCharactersFromTheTerminal) {
    recordMachineKernel("greet");
    const ProcessResult result = lanes({"continue", "break \033[2J"});
    EXPECT_THAT(result.out, StartsWith("\\x1b[2Jhello\tlane\n[The launch has ended]\n"));
    EXPECT_EQ(result.err, "Function \"\\x1b[2J\" not defined.\n");
}

TEST_F(ConsoleTest, ListsMillionsOfWavesAPageAtATime) {
    recordMachineKernel("idle");
    const ProcessResult result = lanes({"thread 2000000", "info threads"});
    EXPECT_EQ(std::ranges::count(result.out, '\n'), 2 + 1 + 1024 + 2);
    EXPECT_THAT(
        result.out,
        EndsWith(
            "  1024    AMDGPU Wave 1:1:1:1024 (63,0,0)/15       ADDRESS in idle ()\n"
            "* 2000000 AMDGPU Wave 1:1:1:2000000 (999,124,0)/15 ADDRESS in idle ()\n"
            "The list is cut short: the launch has 2,000,000 waves. \"info threads 1025-2048\" goes on.\n"));
    expectSession(0, R"(
(lanes) info threads 2000000-18446744073709551615
  Id      Target Id                                Frame
  2000000 AMDGPU Wave 1:1:1:2000000 (999,124,0)/15 ADDRESS in idle ()
)");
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
    EXPECT_EQ(m_console->greeting(),
              "diverge(int*)\n"
              "Grid 2 × 1 × 1, work-group 69 × 1 × 1: 4 waves of 64 lanes. Type \"help\" for the commands.\n"
              "[Current thread is 1, lane 0 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]\n"
              "#0  diverge () at source_kernels.hip:8\n"
              "8\t__global__ void diverge(int* out) {\n");
}

TEST_F(PromptTest, CompletesCommandsAndTheirArguments) {
    EXPECT_THAT(m_console->complete("st"), ElementsAre("starti", "step", "stepi"));
    EXPECT_THAT(m_console->complete("i "), ElementsAre("breakpoints", "lanes", "registers", "threads"));
    EXPECT_THAT(m_console->complete("help info l"), ElementsAre("lanes"));
    EXPECT_THAT(m_console->complete("info lanes -a"), ElementsAre("-active", "-all"));
    EXPECT_THAT(m_console->complete("b tri"), ElementsAre("triple"));
    EXPECT_THAT(m_console->complete("p/x $exec & $_"), ElementsAre("$_lane", "$_lane_count"));
    EXPECT_THAT(m_console->complete("i r ex"), ElementsAre("exec"));
    EXPECT_THAT(m_console->complete("backt"), IsEmpty());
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
    EXPECT_EQ(m_console->execute("continue", interrupt.get_token()).output,
              "\nThread 1 \"diverge\" received signal SIGINT, Interrupt.\n"
              "diverge () at source_kernels.hip:8\n"
              "8\t__global__ void diverge(int* out) {\n");
    EXPECT_THAT(m_console->execute("continue").output, StartsWith("[The launch has ended]\n"));
}

}  // namespace
}  // namespace lanescope::test
