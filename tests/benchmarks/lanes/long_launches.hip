// A million work-items, and then one wave that writes all over 64 MiB for a long time.
#include <hip/hip_runtime.h>

constexpr unsigned kCount = 1 << 24;

__global__ void wide(unsigned* data) {
    __shared__ unsigned tile[256];
    const unsigned index = blockIdx.x * 256 + threadIdx.x;
    tile[threadIdx.x] = index;
    __syncthreads();
    data[index] = tile[255 - threadIdx.x];
}

__global__ void lasting(unsigned* data, unsigned turns) {
    unsigned state = threadIdx.x;
    for (unsigned turn = 0; turn < turns; ++turn) {
        state = state * 1664525 + data[turn % kCount];
        data[(turn * 64 + threadIdx.x) % kCount] = state;
    }
}

int main() {
    unsigned* data = nullptr;
    if (hipMalloc(&data, kCount * sizeof(unsigned)) != hipSuccess ||
        hipMemset(data, 0, kCount * sizeof(unsigned)) != hipSuccess)
        return 1;
    wide<<<4096, 256>>>(data);
    lasting<<<1, 64>>>(data, 10'000'000);
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
