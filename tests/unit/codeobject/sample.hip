// Device code for the unit tests. It needs no ROCm, so it builds as any code object version.
// Tests find lines by the words in capitals.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

struct Span {
    float* data;
    unsigned count;
};

__device__ int table[4] = {10, 20, 30, 40};
__device__ int* cursor = &table[2];
__device__ char zeroes[100000];

namespace maths {

static __device__ float times(float value, float factor) {
    return value * factor;  // TIMES
}

__global__ void scale(Span span, float factor, char tag) {  // SCALE
    const unsigned item = __builtin_amdgcn_workitem_id_x();
    // NO CODE
    if (item < span.count) {                               // GUARD
        span.data[item] = times(span.data[item], factor);  // CALL
    }
}

}  // namespace maths

extern "C" __global__ void geometry(unsigned* out) {
    out[0] = __builtin_amdgcn_workgroup_size_z();
    out[1] = __builtin_amdgcn_grid_size_x();
    out[2] = *cursor;
#if VERSION >= 5
    // The count of whole work-groups, the size of the partial one, and the number of dimensions.
    const auto* hidden = (const char*)__builtin_amdgcn_implicitarg_ptr();
    out[3] = *reinterpret_cast<const unsigned*>(hidden);
    out[4] = *reinterpret_cast<const unsigned short*>(hidden + 18);
    out[5] = *reinterpret_cast<const unsigned short*>(hidden + 64);
#endif
}

extern "C" __global__ void last(unsigned* out) {
    out[0] = __builtin_amdgcn_workgroup_id_x();  // LAST
}

// The optimiser makes one copy of the loop for whole eights, and one for the rest.
extern "C" __global__ void unrolled(volatile unsigned* out, unsigned count) {
#pragma unroll 8
    for (unsigned i = 0; i < count; ++i) {
        out[i] = 7;  // UNROLLED
    }
}

extern "C" __global__ void spin(volatile unsigned* flag) {
    while (*flag == 0) {
    }
}

// The first wave waits for the second, with no barrier between them.
extern "C" __global__ void handOver(unsigned* out) {
    __shared__ volatile unsigned value;
    if (__builtin_amdgcn_workitem_id_x() == 64) value = 42;
    while (value != 42) {
    }
    out[0] = 42;  // HANDED
}

extern "C" __global__ void stuck(unsigned* out) {
    __builtin_amdgcn_ds_gws_barrier(100, 0);
    out[0] = 1;
}
