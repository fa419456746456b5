// Choosing waves and lanes, and running them to breakpoints, faults and the end.

#include <algorithm>

#include "tests/e2e/console/console_fixture.h"

namespace lanescope::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(ConsoleTest, StartsWithEveryWaveAtTheFirstInstruction) {
    recordSourceKernels();
    expectSession(0, R"(
(lanes) info threads
  Id   Target Id                     Frame
* 1    AMDGPU Wave 1:1:1:1 (0,0,0)/0 diverge (out=ADDRESS) at source_kernels.hip:8
  2    AMDGPU Wave 1:1:1:2 (0,0,0)/1 diverge (out=ADDRESS) at source_kernels.hip:8
  3    AMDGPU Wave 1:1:1:3 (1,0,0)/0 diverge (out=ADDRESS) at source_kernels.hip:8
  4    AMDGPU Wave 1:1:1:4 (1,0,0)/1 diverge (out=ADDRESS) at source_kernels.hip:8
(lanes) i th 4 2-2 4-9
  Id   Target Id                     Frame
  2    AMDGPU Wave 1:1:1:2 (0,0,0)/1 diverge (out=ADDRESS) at source_kernels.hip:8
  4    AMDGPU Wave 1:1:1:4 (1,0,0)/1 diverge (out=ADDRESS) at source_kernels.hip:8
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
#0  diverge (out=ADDRESS) at source_kernels.hip:8
8	__global__ void diverge(int* out) {
(lanes) print $_lane_count
$1 = 5
(lanes) break 12
Breakpoint 1 at ADDRESS: file source_kernels.hip, line 12.
(lanes) break source_kernels.hip:14
Breakpoint 2 at ADDRESS: file source_kernels.hip, line 14.
(lanes) continue
[Switching to thread 2, lane 1 (AMDGPU Lane 1:1:1:2/1 (0,0,0)[65,0,0])]

Thread 2 "diverge" hit Breakpoint 2, with lanes [1 3], diverge (out=ADDRESS) at source_kernels.hip:14
14	        value += 1000;
(lanes) info lanes
  Id   State Target Id                             Frame
  0    I     AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0] (inactive)
* 1    A     AMDGPU Lane 1:1:1:2/1 (0,0,0)[65,0,0] diverge (out=ADDRESS) at source_kernels.hip:14
  2    I     AMDGPU Lane 1:1:1:2/2 (0,0,0)[66,0,0] (inactive)
  3    A     AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0] diverge (out=ADDRESS) at source_kernels.hip:14
  4    I     AMDGPU Lane 1:1:1:2/4 (0,0,0)[68,0,0] (inactive)
(lanes) continue
[Switching to thread 2, lane 0 (AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0])]

Thread 2 "diverge" hit Breakpoint 1, with lanes [0 2 4], diverge (out=ADDRESS) at source_kernels.hip:12
12	        value = triple(value);
(lanes) info lanes -active
  Id   State Target Id                             Frame
* 0    A     AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0] diverge (out=ADDRESS) at source_kernels.hip:12
  2    A     AMDGPU Lane 1:1:1:2/2 (0,0,0)[66,0,0] diverge (out=ADDRESS) at source_kernels.hip:12
  4    A     AMDGPU Lane 1:1:1:2/4 (0,0,0)[68,0,0] diverge (out=ADDRESS) at source_kernels.hip:12
(lanes) info lanes -inactive
  Id   State Target Id                             Frame
  1    I     AMDGPU Lane 1:1:1:2/1 (0,0,0)[65,0,0] (inactive)
  3    I     AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0] (inactive)
(lanes) info lanes -all 63 4-5
  Id   State Target Id                             Frame
  4    A     AMDGPU Lane 1:1:1:2/4 (0,0,0)[68,0,0] diverge (out=ADDRESS) at source_kernels.hip:12
  5    U     AMDGPU Lane 1:1:1:2/5 (0,0,0)[?,?,?]  (unused)
  63   U     AMDGPU Lane 1:1:1:2/63 (0,0,0)[?,?,?] (unused)
(lanes) print/t $exec
$2 = 10101
(lanes) lane $_lane + 3
[Switching to thread 2, lane 3 (AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0])]
#0  diverge (out=ADDRESS) at source_kernels.hip:12
12	        value = triple(value);
! warning: Current lane is inactive.
(lanes) t 1
[Switching to thread 1, lane 0 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]
#0  diverge (out=ADDRESS) at source_kernels.hip:8
8	__global__ void diverge(int* out) {
(lanes) info lanes -inactive
No lanes.
(lanes) t 2
[Switching to thread 2, lane 3 (AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0])]
#0  diverge (out=ADDRESS) at source_kernels.hip:12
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
triple (value=0) at source_kernels.hip:5
5	    return 3 * value;
(lanes) s 100
[AMDGPU Wave 1:1:1:1 (0,0,0)/0 exited]
[Switching to thread 2, lane 0 (AMDGPU Lane 1:1:1:2/0 (0,0,0)[64,0,0])]
diverge (out=ADDRESS) at source_kernels.hip:8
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

Thread 1 "diverge" hit Breakpoint 1, with lanes [0-63], diverge (out=ADDRESS) at source_kernels.hip:16
16	    out[blockIdx.x * 69 + item] = value;
(lanes) starti
[Switching to thread 1, lane 0 (AMDGPU Lane 1:1:1:1/0 (0,0,0)[0,0,0])]
diverge (out=ADDRESS) at source_kernels.hip:8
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

Thread 1 "diverge" hit Breakpoint 1, with lanes [0-63], diverge (out=ADDRESS) at source_kernels.hip:9
9	    int item = threadIdx.x;
(lanes) i b
Num     Type           Disp Enb Address            What
1       breakpoint     keep y   ADDRESS in diverge at source_kernels.hip:9
	breakpoint already hit 1 time
2       breakpoint     del  y   ADDRESS in diverge at source_kernels.hip:10
(lanes) c 3
Will ignore next 2 crossings of breakpoint 1.  Continuing.

Thread 1 "diverge" hit Temporary breakpoint 2, with lanes [0-63], diverge (out=ADDRESS) at source_kernels.hip:10
10	    int value = item;
(lanes) c
[Switching to thread 4, lane 0 (AMDGPU Lane 1:1:1:4/0 (1,0,0)[64,0,0])]

Thread 4 "diverge" hit Breakpoint 1, with lanes [0-4], diverge (out=ADDRESS) at source_kernels.hip:9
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

TEST_F(ConsoleTest, HeedsEachOfTheBreakpointsInOnePlace) {
    recordSourceKernels();
    expectSession(0, R"(
(lanes) break 12
Breakpoint 1 at ADDRESS: file source_kernels.hip, line 12.
(lanes) break 12 if threadIdx.x == 4
Breakpoint 2 at ADDRESS: file source_kernels.hip, line 12.
(lanes) tbreak 12
Temporary breakpoint 3 at ADDRESS: file source_kernels.hip, line 12.
(lanes) ignore 1 9
Will ignore next 9 crossings of breakpoint 1.
(lanes) continue
[Switching to thread 1, lane 4 (AMDGPU Lane 1:1:1:1/4 (0,0,0)[4,0,0])]

Thread 1 "diverge" hit Breakpoint 2, with lane 4, diverge (out=ADDRESS) at source_kernels.hip:12
12	        value = triple(value);
(lanes) info breakpoints 1 3
Num     Type           Disp Enb Address            What
1       breakpoint     keep y   ADDRESS in diverge at source_kernels.hip:12
	breakpoint already hit 1 time
	ignore next 8 hits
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
(lanes) break 12 if $_lane ==
! A syntax error in expression, near `'.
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
    EXPECT_THAT(
        result.out,
        HasSubstr("  2    AMDGPU Wave 1:1:1:2 (0,0,0)/1 reverse (out=ADDRESS) at source_kernels.hip:24\n"));
    EXPECT_THAT(result.out, HasSubstr("Thread 2 \"reverse\" hit Breakpoint 1, with lanes [0-63]"));
    EXPECT_THAT(result.out, EndsWith(" (at a barrier)\n"));
    EXPECT_EQ(result.status, 0) << result;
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

}  // namespace
}  // namespace lanescope::test
