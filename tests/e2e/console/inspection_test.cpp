// Looking at a stopped wave: its source, instructions and registers.

#include "tests/e2e/console/console_fixture.h"

namespace lanescope::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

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

TEST_F(ConsoleTest, ListsAHeaderThatIsInlinedAtTheKernelsStart) {
    record("console_inlined");
    expectSession(0, R"(
(lanes) list inlined_function.h:4,4
4	__device__ inline void wait_a_cycle() {
(lanes) list 5,5
5	    asm volatile("s_nop 0");
)");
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
! cannot subscript something of type `int'
(lanes) p $v200
! This wave has no register or convenience variable "$v200".
(lanes) p $8
! History has not yet reached $8.
(lanes) p $$7
! History does not go back to $$7.
(lanes) who-wrote *(int*)$pc@0x4000000000000000
! Invalid number 4611686018427387904 of repetitions.
(lanes) p/k 1
! Undefined output format "k".
(lanes) p/xw 1
! Size letters are meaningless in "print" command.
(lanes) info registers v200
! Invalid register `v200'
)");
    EXPECT_EQ(lanes({"print " + std::string(100000, '(')}).err, "The expression is nested too deeply.\n");
    EXPECT_EQ(lanes({"print (int" + std::string(1000, '*') + ")0"}).err, "The type is nested too deeply.\n");
}

}  // namespace
}  // namespace lanescope::test
