// Kernels whose lanes, waves and work-groups work together, and kernels that go wrong.

#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

__device__ unsigned item() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL positions(unsigned* out, unsigned width, unsigned height) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
    out[(z * height + y) * width + x] += x | y << 8 | z << 16;
}

KERNEL shuffles(const int* in, long long* out) {
    const int value = in[item()];
    long long* mine = out + 8 * item();
    mine[0] = __shfl(value, 5);
    mine[1] = __shfl_up(value, 3);
    mine[2] = __shfl_down(value, 2, 16);
    mine[3] = __shfl_xor(value, 33);
    mine[4] = __ballot(value % 3 == 0);
    mine[5] = __lane_id();
    mine[6] = __builtin_amdgcn_update_dpp(-1, value, 0x111, 0xF, 0xF, false);  // row_shr:1
    if (value % 2 != 0) mine[7] = __ballot(1);
}

KERNEL sum_groups(const unsigned* in, unsigned* sums) {
    extern __shared__ unsigned partial[];
    partial[threadIdx.x] = in[item()];
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

template <class T>
__device__ void reverseThroughShared(void* bytes) {
    __shared__ T tile[128];
    T* data = static_cast<T*>(bytes);
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[127 - threadIdx.x];
}

struct ThreeWords {
    int words[3];
};

KERNEL reverse(void* data, unsigned size) {
    if (size == 1) reverseThroughShared<char>(data);
    if (size == 2) reverseThroughShared<short>(data);
    if (size == 4) reverseThroughShared<int>(data);
    if (size == 8) reverseThroughShared<double>(data);
    if (size == 12) reverseThroughShared<ThreeWords>(data);
    if (size == 16) reverseThroughShared<int4>(data);
}

struct Totals {
    unsigned long long wide;
    double real;
    unsigned sum, highest, bits, wrapped, swapped;
    int lowest;
    float single;
    unsigned unused;
};

__device__ void accumulate(Totals& totals, unsigned value) {
    atomicAdd(&totals.wide, static_cast<unsigned long long>(value) << 30);
    atomicAdd(&totals.real, value * 0.5);
    atomicAdd(&totals.sum, value);
    atomicMax(&totals.highest, value);
    atomicXor(&totals.bits, value * value);
    atomicInc(&totals.wrapped, 99);
    for (unsigned seen = 0, old; (old = atomicCAS(&totals.swapped, seen, seen + 2)) != seen;) seen = old;
    atomicMin(&totals.lowest, -static_cast<int>(value));
    atomicAdd(&totals.single, 1.0F);
}

KERNEL global_atomics(Totals* totals) {
    accumulate(*totals, item());
}

KERNEL shared_atomics(Totals* totals) {
    __shared__ Totals local;
    if (threadIdx.x == 0) local = *totals;
    __syncthreads();
    accumulate(local, item());
    __syncthreads();
    if (threadIdx.x == 0) *totals = local;
}

extern "C" __device__ __attribute__((noinline)) void add_to(int* target, int value) {
    *target += value;
}

/// One flat instruction, whose lanes are in three kinds of memory.
KERNEL mixed_spaces(int* out) {
    __shared__ int shared[64];
    int local = 100;
    shared[threadIdx.x] = 200;
    out[threadIdx.x] = 300;
    int* const places[] = {&local, &shared[threadIdx.x], &out[threadIdx.x]};
    add_to(places[threadIdx.x % 3], threadIdx.x);
    out[threadIdx.x] = *places[threadIdx.x % 3];
}

/// Each wave waits for the one after it, which a scheduler that runs waves to their end never starts.
KERNEL relay(volatile unsigned* turn, unsigned* order, unsigned waves) {
    if (threadIdx.x % 64 != 0) return;
    const unsigned mine = waves - 1 - item() / 64;
    while (*turn != mine) {
    }
    order[mine] = item() / 64;
    __threadfence();
    *turn = mine + 1;
}

KERNEL last_writer(unsigned* out) {
    *out = item() / 64;
}

extern "C" __device__ void __ockl_gws_barrier(unsigned otherGroups, unsigned resource);

KERNEL grid_rotate(unsigned* before, unsigned* after, unsigned groups) {
    before[blockIdx.x] = blockIdx.x + 10;
    __threadfence();
    __ockl_gws_barrier(groups - 1, 0);
    after[blockIdx.x] = before[(blockIdx.x + 1) % gridDim.x];
}

KERNEL store_one(int* out, unsigned culprit, long long index) {
    add_to(out + (item() == culprit ? index : item()), 1);
}

KERNEL trap_one(unsigned culprit) {
    if (item() == culprit) __builtin_trap();
}

__constant__ const int kTable[4] = {1, 2, 3, 4};

KERNEL write_constant(unsigned index) {
    const int* volatile entry = &kTable[index];
    *const_cast<int*>(entry) = 0;
}

KERNEL call_address(void (*function)()) {
    function();
}

extern "C" __device__ __attribute__((noinline)) unsigned descend(unsigned depth) {
    volatile unsigned frame[32];
    frame[depth % 32] = depth;
    return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 32];
}

KERNEL recurse(unsigned* out, unsigned depth) {
    *out = descend(depth);
}
