#pragma once

// What one work-item of each workload computes, for the GPU and the host alike.

#include <math.h>

#ifdef __HIP__
#define ITEM_FUNCTION __device__ inline
#else
#define ITEM_FUNCTION inline
#endif

namespace lanescope::test {

ITEM_FUNCTION float scaledSum(const float* in, int size, int x, int y) {
    return 3 * in[y * size + x] + 1;
}

ITEM_FUNCTION float matrixProduct(const float* in, int size, int x, int y) {
    float sum = 0;
    for (int k = 0; k < size; ++k) sum += in[y * size + k] * in[k * size + x];
    return sum;
}

ITEM_FUNCTION float stencil(const float* in, int size, int x, int y) {
    if (x == 0 || y == 0 || x == size - 1 || y == size - 1) return 0;
    const float* centre = in + y * size + x;
    return centre[-size] + centre[-1] + centre[1] + centre[size] - 4 * *centre;
}

ITEM_FUNCTION float mandelbrot(const float* /*in*/, int size, int x, int y) {
    const float cr = 3.F * x / size - 2;
    const float ci = 3.F * y / size - 1.5F;
    float r = 0;
    float i = 0;
    int steps = 0;
    for (; steps < 200 && r * r + i * i < 4; ++steps) {
        const float next = r * r - i * i + cr;
        i = 2 * r * i + ci;
        r = next;
    }
    return steps;
}

ITEM_FUNCTION float singleMaths(const float* in, int size, int x, int y) {
    const float value = in[y * size + x];
    return sinf(value) + expf(-value) + logf(value + 1) + sqrtf(value);
}

ITEM_FUNCTION float doubleMaths(const float* in, int size, int x, int y) {
    const double value = in[y * size + x];
    return sin(value) + exp(-value) + log(value + 1) + sqrt(value);
}

}  // namespace lanescope::test
