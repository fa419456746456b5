#include "tests/device/programs/kernels.h"

__constant__ int factors[4] = {1, 1, 1, 1};
__device__ int runs;
static __device__ int hidden = 7;

__global__ void saxpy(int n, float a, const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void kinds(char letter, bool flag, short small, unsigned long long big, double real, float3 point,
                      Shape shape, const void* nothing) {
    *shape.data = letter + flag + small + (big >> 62) + real + point.z + shape.scale[1] + !nothing;
}

/// nvcc leaves such a parameter out of its DWARF if it is not used.
__global__ void gridConstant(int before, const __grid_constant__ Views views, int after) {
    runs = before + after;
}

__global__ void addOne(int* total, int step) {
    *total += step;
}

__global__ void addTwice(int* total, int step) {
    *total += 2 * step;
}

__global__ void addThrice(int* total, int step) {
    *total += 3 * step;
}

__global__ void mark(int value) {}

__global__ void scaleViews(Views views) {
    for (int i = 0; i < views.count; ++i) views.output[i] = views.input[i] * factors[i % 4];
    ++runs;
    ++hidden;
}

__global__ void sumLinks(const Link* first, int* total) {
    for (const Link* link = first; link; link = link->next) *total += link->value;
}

__global__ void waitForFlag(const volatile int* flag, int* seen) {
    while (*flag == 0) continue;
    *seen = *flag;
}

extern "C" __global__ void store(int* target, int value) {
    *target = value;
}

void setFactors(const int (&values)[4]) {
    cudaMemcpyToSymbol(factors, values, sizeof values);
}

int* addressOfRuns() {
    void* address = nullptr;
    cudaGetSymbolAddress(&address, runs);
    return static_cast<int*>(address);
}
