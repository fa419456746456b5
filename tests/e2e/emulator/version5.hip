// Code object version 5 takes the grid, the heap and the hostcall buffer from other hidden arguments than
// version 4, and leaves the size of a recursive stack to the device.

#include <hip/hip_runtime.h>

#include <cstdio>

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void report(int n) {
    volatile int* result = static_cast<int*>(malloc(sizeof(int)));
    *result = fibonacci(n);
    if (blockIdx.x == 2 && threadIdx.x == 69) {
        printf("%d groups of %d: fibonacci(%d) = %d\n", int(gridDim.x), int(blockDim.x), n, *result);
    }
    free(const_cast<int*>(result));
}

int main() {
    int version = 0;
    if (hipRuntimeGetVersion(&version) != hipSuccess) return 1;
    std::printf("HIP %d.%d\n", version / 10'000'000, version / 100'000 % 100);
    report<<<3, 70>>>(12);
    return hipDeviceSynchronize();
}
