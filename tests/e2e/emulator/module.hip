#include <hip/hip_runtime.h>

__device__ int first = 42;

extern "C" __global__ void fill(int* out) {
    out[threadIdx.x] = first + threadIdx.x;
}
