#include <hip/hip_runtime.h>

#include "tests/benchmarks/interpreter/workloads.h"

#define OVER_SQUARE(name)                                                    \
    extern "C" __global__ void name(const float* in, float* out, int size) { \
        const int x = blockIdx.x * blockDim.x + threadIdx.x;                 \
        const int y = blockIdx.y * blockDim.y + threadIdx.y;                 \
        out[y * size + x] = lanescope::test::name(in, size, x, y);           \
    }

OVER_SQUARE(scaledSum)
OVER_SQUARE(matrixProduct)
OVER_SQUARE(stencil)
OVER_SQUARE(mandelbrot)
OVER_SQUARE(singleMaths)
OVER_SQUARE(doubleMaths)

/// Sums each tile of 16 x 16 into its first element, by a tree in shared memory.
extern "C" __global__ void reduction(const float* in, float* out, int size) {
    __shared__ float partial[256];
    const int item = threadIdx.y * 16 + threadIdx.x;
    const int at = (blockIdx.y * 16 + threadIdx.y) * size + blockIdx.x * 16 + threadIdx.x;
    partial[item] = in[at];
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (item < half) partial[item] += partial[item + half];
    }
    if (item == 0) out[at] = partial[0];
}
