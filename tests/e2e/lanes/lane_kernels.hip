// Kernels to step through. The argument names the one to launch. Tests find lines by the words in capitals.
#include <hip/hip_runtime.h>

#include <cassert>
#include <string>

// The branches differ in kind, so that the optimiser cannot merge them.
__global__ void diverge(int* out, const int* in) {
    const unsigned item = threadIdx.x;  // FIRST
    if (item % 3 == 0) {                // CONDITION
        out[item] = in[item] + 7;       // THEN
    } else {
        atomicAdd(&out[item + 128], 2);  // ELSE
    }
    out[item + 256] = 1;  // JOINED
}

__device__ __noinline__ int twice(int value) {
    return 2 * value;  // CALLEE
}

__global__ void reverse(int* out) {
    __shared__ int tile[192];
    tile[threadIdx.x] = twice(threadIdx.x);      // STORE
    __syncthreads();                             // BARRIER
    out[threadIdx.x] = tile[191 - threadIdx.x];  // LOAD
}

__global__ void fill(int* out) {
    const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
    if (item < 512) out[item] = item;
}

__global__ void speak(int* out) {
    if (threadIdx.x < 2) printf("lane %u of %s: %5.2f%%\n", unsigned{threadIdx.x}, "speak", 1.5);
    assert(out[0] == 0);  // ASSERT
}

__global__ void stray(int* out) {
    out[threadIdx.x == 66 ? 1 << 28 : 0] = 1;  // STRAY
}

int main(int, char** argv) {
    const std::string name = argv[1];
    int* buffer = nullptr;
    if (hipMalloc(&buffer, 4096) != hipSuccess) return 1;
    if (hipMemset(buffer, name == "assert" ? 1 : 0, 4096) != hipSuccess) return 1;
    if (name == "diverge") diverge<<<1, 69>>>(buffer, buffer + 512);
    if (name == "reverse") reverse<<<1, 192>>>(buffer);
    if (name == "fill") fill<<<4096, 256>>>(buffer);
    if (name == "speak" || name == "assert") speak<<<1, 3>>>(buffer);
    if (name == "stray") stray<<<1, 69>>>(buffer);
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
