// Kernels to step through. The argument names the one to launch. Tests find lines by the words in capitals.
#include <hip/hip_runtime.h>
// It needs the runtime's header first.
#include <hip/hip_cooperative_groups.h>

#include <cassert>
#include <string>

// The branches differ in kind, so that the optimiser cannot merge them.
__global__ void diverge(int* out, const int* in) {
    const unsigned item = threadIdx.x;
    if (item % 3 == 0) {           // CONDITION
        out[item] = in[item] + 7;  // THEN
    } else {
        atomicAdd(&out[item + 128], 2);  // ELSE
    }
    out[item + 256] = 1;  // JOINED
}

__device__ __attribute__((noinline)) int twice(int value) {
    return 2 * value;  // CALLEE
}

__global__ void reverse(int* out) {
    __shared__ int tile[192];
    tile[threadIdx.x] = twice(threadIdx.x);      // STORE
    __syncthreads();                             // BARRIER
    out[threadIdx.x] = tile[191 - threadIdx.x];  // LOAD
}

__global__ void speak(int* out) {
    if (threadIdx.x < 2) printf("lane %u of %s: %5.2f%%\n", unsigned{threadIdx.x}, "speak", 1.5);
    assert(out[0] == 0);  // ASSERT
}

__global__ void stray(int* out) {
    out[threadIdx.x == 66 ? 1 << 28 : 0] = 1;  // STRAY
}

// Each work-group waits for the one before it.
__global__ void relay(int* out) {
    while (atomicAdd(&out[0], 0) != static_cast<int>(blockIdx.x)) {
    }
    atomicAdd(&out[0], 1);  // PASSED
}

__global__ void gather(int* out) {
    if (threadIdx.x == 0) out[blockIdx.x] = blockIdx.x + 1;
    cooperative_groups::this_grid().sync();
    out[64 + blockIdx.x] = out[0] + out[1] + out[2];  // GATHERED
}

int main(int, char** argv) {
    const std::string name = argv[1];
    int* buffer = nullptr;
    if (hipMalloc(&buffer, 4096) != hipSuccess) return 1;
    if (hipMemset(buffer, name == "assert" ? 1 : 0, 4096) != hipSuccess) return 1;
    if (name == "diverge") diverge<<<1, 69>>>(buffer, buffer + 512);
    if (name == "reverse") reverse<<<1, 192>>>(buffer);
    if (name == "assert") speak<<<1, 3>>>(buffer);
    if (name == "stray") stray<<<1, 69>>>(buffer);
    if (name == "relay") relay<<<4, 1>>>(buffer);
    if (name == "gather") {
        void* arguments[] = {&buffer};
        const auto* kernel = reinterpret_cast<const void*>(gather);
        if (hipLaunchCooperativeKernel(kernel, dim3(3), dim3(128), arguments, 0, nullptr) != hipSuccess)
            return 1;
    }
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
