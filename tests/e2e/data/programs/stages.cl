// The kernels of a pipeline, as OpenCL C, HIP and CUDA alike. Each goes wrong only if it is told which fault to have.

#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define SHARED __local
#define INDEX get_global_id(0)
#define PLACE get_local_id(0)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define KERNEL __global__
#define GLOBAL
#define SHARED __shared__
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define PLACE threadIdx.x
#define BARRIER() __syncthreads()
#define atomic_add atomicAdd
#endif

#ifndef STEP
#define STEP 0.25f
#endif

enum { kGroup = 128 };
enum { kNone, kNan, kOverrun, kLdsOverrun, kLdsRace, kGlobalRace, kLdsUnwritten, kDivergence, kDrift };

KERNEL void shift(GLOBAL const float* in, GLOBAL float* out, int n, int fault) {
    const int i = INDEX;
    if (i >= n) return;
    const float drift = fault == kDrift && i == 77 ? 0.0009765625f : 0;
    out[i] = in[i] * 0.5f + STEP + drift;  // uninitialized
}

KERNEL void rotate_group(GLOBAL const float* in, GLOBAL float* out, int n, int fault) {
    SHARED float tile[kGroup];
    const int i = INDEX;
    const int place = PLACE;
    if (fault != kLdsUnwritten || place != 78) tile[place] = i < n ? in[i] : 1;  // lds-write
    if (fault != kLdsRace) BARRIER();
    const int next = fault == kLdsOverrun && place == 77 ? kGroup + 3 : (place + 1) % kGroup;
    const float value = tile[next];  // lds-read
    if (i < n) out[i] = value;
}

KERNEL void root(GLOBAL const float* in, GLOBAL float* out, int n, int fault) {
    const int i = INDEX;
    if (i >= n) return;
    const float floor = fault == kNan && i == 77 ? in[i] : 0;
    const float share = (in[i] - floor) / (in[i] - floor);  // nan
    out[i] = in[i] + share;
}

KERNEL void pass(GLOBAL const float* in, GLOBAL float* out, int n, int fault) {
    const int i = INDEX;
    const int to = fault == kGlobalRace && i == 200 ? 77 : i;
    if (i < n + (fault == kOverrun ? 1 : 0)) out[to] = in[i % n] + (i == 200 ? 1 : 0);  // store
}

KERNEL void count(GLOBAL const float* in, GLOBAL int* bins, int n, int fault) {
    SHARED int first;
    const int i = INDEX;
    if (PLACE == 0) first = i;
    BARRIER();
    if (fault != kDivergence || PLACE < kGroup / 2) BARRIER();  // barrier
    // As floats, these counts are NaNs.
    if (i < n) atomic_add(&bins[((int)in[i] + first) % 4], -1);
}
