// A code object that programs load while they run.

#include <hip/hip_runtime.h>

extern "C" {

__device__ int bias = 0;

__global__ void place(char tag, int* out, int value) {
    out[0] = tag + value + bias;
}
}
