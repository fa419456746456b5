// The kernels in the C that HIP and OpenCL have in common.

#include <fmt/core.h>

#include "capture/babel/kernels.h"

namespace lanescope::babel {
namespace {

// HIP's run-time compiler has its headers built in.
constexpr std::string_view kHipWords = R"(
#define KERNEL extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(1, GROUP)))
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define ITEM ((Index)threadIdx.x)
#define GROUP_ID ((Index)blockIdx.x)
#define GROUPS ((Index)gridDim.x)
#define FMA(x, y, z) (sizeof(T) == 4 ? (T)__builtin_fmaf(x, y, z) : (T)__builtin_fma(x, y, z))
typedef T Whole __attribute__((ext_vector_type(WIDTH)));
)";

constexpr std::string_view kOpenClWords = R"(
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define GLOBAL __global
#define SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ITEM ((Index)get_local_id(0))
#define GROUP_ID ((Index)get_group_id(0))
#define GROUPS ((Index)get_num_groups(0))
#ifndef FMA
#define FMA(x, y, z) fma(x, y, z)
#endif
)";

constexpr std::string_view kBody = R"(
typedef unsigned long Index;
typedef union { Whole whole; T lane[WIDTH]; } Vector;

#if STREAMS_LOADS && defined(__AMDGCN__)
#define LOAD(array, i) __builtin_nontemporal_load((GLOBAL Whole*)array + i)
#else
#define LOAD(array, i) ((GLOBAL Whole*)array)[i]
#endif
#if STREAMS_STORES && defined(__AMDGCN__)
#define STORE(array, i, value) __builtin_nontemporal_store(value, (GLOBAL Whole*)array + i)
#else
#define STORE(array, i, value) ((GLOBAL Whole*)array)[i] = value
#endif

#define ARGUMENTS GLOBAL T* __restrict a, GLOBAL T* __restrict b, GLOBAL T* __restrict c, \
                  GLOBAL const T* __restrict table, GLOBAL T* __restrict out, Index n, T s
#define VECTORS ((n + WIDTH - 1) / WIDTH)
#define EACH_LANE for (int k = 0; k < WIDTH; ++k)
#define EACH_CHUNK _Pragma("unroll") for (int chunk = 0; chunk < CHUNKS; ++chunk) \
                   for (Index i = (GROUP_ID * CHUNKS + chunk) * GROUP + ITEM, once = 1; once && i < VECTORS; once = 0)
#if STRETCHES
#define STRETCH(count) (((count) + GROUPS * GROUP - 1) / (GROUPS * GROUP))
#define EACH_OF(count) for (Index i = (GROUP_ID * GROUP + ITEM) * STRETCH(count), \
                                  end = min(i + STRETCH(count), (Index)(count)); i < end; ++i)
#else
#define EACH_OF(count) for (Index i = GROUP_ID * GROUP + ITEM; i < (count); i += GROUPS * GROUP)
#endif

KERNEL void babel_read(ARGUMENTS) {
    T sum = 0;
    EACH_CHUNK { Vector x = {LOAD(a, i)}; EACH_LANE sum += x.lane[k]; }
    if (sum == s * s * s) out[0] = sum;  // Only so that the loads stay.
}
KERNEL void babel_write(ARGUMENTS) {
    EACH_CHUNK { Vector z; EACH_LANE z.lane[k] = 0; STORE(c, i, z.whole); }
}
KERNEL void babel_copy(ARGUMENTS) {
    EACH_CHUNK STORE(c, i, LOAD(a, i));
}
KERNEL void babel_mul(ARGUMENTS) {
    EACH_CHUNK STORE(b, i, s * LOAD(c, i));
}
KERNEL void babel_add(ARGUMENTS) {
    EACH_CHUNK STORE(c, i, LOAD(a, i) + LOAD(b, i));
}
KERNEL void babel_triad(ARGUMENTS) {
    EACH_CHUNK {
        Vector y = {LOAD(b, i)}, z = {LOAD(c, i)};
        EACH_LANE y.lane[k] = FMA(s, z.lane[k], y.lane[k]);
        STORE(a, i, y.whole);
    }
}
KERNEL void babel_nstream(ARGUMENTS) {
    EACH_CHUNK {
        Vector x = {LOAD(a, i)}, y = {LOAD(b, i)}, z = {LOAD(c, i)};
        EACH_LANE x.lane[k] += FMA(s, z.lane[k], y.lane[k]);
        STORE(a, i, x.whole);
    }
}
KERNEL void babel_dot(ARGUMENTS) {
    SHARED T sums[GROUP];
    Vector sum;
    EACH_LANE sum.lane[k] = 0;
    EACH_OF(VECTORS) sum.whole += LOAD(a, i) * LOAD(b, i);
    T own = 0;
    EACH_LANE own += sum.lane[k];
    sums[ITEM] = own;
    for (int rest = GROUP / 2; rest > 0; rest /= 2) {
        BARRIER;
        if (ITEM < rest) sums[ITEM] += sums[ITEM + rest];
    }
    if (ITEM == 0) out[GROUP_ID] = sums[0];
}
KERNEL void babel_start(ARGUMENTS) {
    EACH_OF(VECTORS * WIDTH) {
        a[i] = i < n ? table[i % PERIOD] : 0;
        b[i] = i < n ? table[i % PERIOD + PERIOD] : 0;
        c[i] = i < n ? table[i % PERIOD + 2 * PERIOD] : 0;
    }
}
KERNEL void babel_check(ARGUMENTS) {
    EACH_OF(n) {
        GLOBAL const T* due = table + 3 * PERIOD + i % PERIOD;
        if (a[i] != due[0] || b[i] != due[PERIOD] || c[i] != due[2 * PERIOD]) out[0] = 1;
    }
}
)";

std::string settingsOf(const Shape& shape, bool usesStretches) {
    return fmt::format(
        "typedef {} T;\n#define GROUP {}\n#define WIDTH {}\n#define CHUNKS {}\n#define PERIOD {}\n"
        "#define STREAMS_LOADS {:d}\n#define STREAMS_STORES {:d}\n#define STRETCHES {:d}\n",
        shape.isFloat ? "float" : "double", shape.groupSize, shape.width(), shape.chunks, kPeriod,
        shape.streamsLoads, shape.streamsStores, usesStretches);
}

}  // namespace

std::string hipSource(const Shape& shape) {
    return fmt::format("{}{}{}", settingsOf(shape, false), kHipWords, kBody);
}

std::string openClSource(const Shape& shape, bool isCpu) {
    return fmt::format("{}{}{}typedef {}{} Whole;\n{}",
                       shape.isFloat ? "" : "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
                       settingsOf(shape, isCpu), kOpenClWords, shape.isFloat ? "float" : "double",
                       shape.width() > 1 ? std::to_string(shape.width()) : "", kBody);
}

}  // namespace lanescope::babel
