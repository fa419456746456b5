// Optimised, this kernel starts with an instruction from another file.
#include <hip/hip_runtime.h>

#include "tests/e2e/console/inlined_function.h"

__global__ void wait_once() {
    wait_a_cycle();
}

int main() {
    wait_once<<<1, 4>>>();
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
