#pragma once

// The console's tests name these lines, and quote them.
__device__ inline void wait_a_cycle() {
    asm volatile("s_nop 0");
}
