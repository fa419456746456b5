// Kernels to follow line by line. The console's tests name these lines, and quote them.
#include <hip/hip_runtime.h>

__device__ int triple(int value) {
    return 3 * value;
}

__global__ void diverge(int* out) {
    int item = threadIdx.x;
    int value = item;
    if (item % 2 == 0) {
        value = triple(value);
    } else {
        value += 1000;
    }
    out[blockIdx.x * 69 + item] = value;
}

template <typename T>
__device__ T twice(T value) {
    return value + value;
}

__global__ void reverse(int* out) {
    __shared__ int tile[128];
    int item = threadIdx.x;
    tile[item] = twice(item) + static_cast<int>(twice(0.5F));
    __syncthreads();
    out[item] = tile[127 - item];
}

int main() {
    int* out = nullptr;
    if (hipMalloc(&out, 2 * 69 * sizeof(int)) != hipSuccess) return 1;
    diverge<<<2, 69>>>(out);
    reverse<<<1, 128>>>(out);
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
