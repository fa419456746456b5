// One work-group of 69 in a divergent function, and more. The tests name these lines, and quote them.
#include <hip/hip_runtime.h>

struct Scale {
    float factor;
    int offset;
    __device__ int apply(int value) const { return static_cast<int>(factor * value) + offset; }
};

__device__ int table[4] = {10, 20, 30, 40};

__device__ __attribute__((noinline)) int odd(int number) {
    int doubled = 2 * number;
    return doubled + table[number % 4];
}

__device__ __forceinline__ int even(int number, const Scale& scale) {
    int scaled = scale.apply(number);
    return scaled;
}

__global__ void branch(int* out, Scale scale) {
    __shared__ int tile[69];
    int item = threadIdx.x;
    int sum = 0;
    if (item % 2 == 1) {
        sum = odd(item);
    } else {
        sum = even(item, scale);
    }
    tile[item] = sum;
    __syncthreads();
    out[item] = tile[68 - item];
}

__global__ void spin(volatile int* flag, int last) {
    int turns = 0;
    while (*flag == 0 && turns != last) {
        ++turns;
    }
}

__global__ void gather(const float* in, float* out) {
    __shared__ float columns[64 * 32];
    columns[threadIdx.x * 32] = in[threadIdx.x * 32];
    __syncthreads();
    out[threadIdx.x] = columns[threadIdx.x];
}

int main() {
    int* out = nullptr;
    float* floats = nullptr;
    if (hipMalloc(&out, 69 * sizeof(int)) != hipSuccess ||
        hipMalloc(&floats, 4096 * sizeof(float)) != hipSuccess)
        return 1;
    if (hipMemset(out, 0, 69 * sizeof(int)) != hipSuccess ||
        hipMemset(floats, 0, 4096 * sizeof(float)) != hipSuccess)
        return 1;
    branch<<<1, 69>>>(out, {1.5F, 7});
    spin<<<1, 69>>>(reinterpret_cast<int*>(floats), 100'000);
    gather<<<1, 64>>>(floats, floats + 2048);
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
