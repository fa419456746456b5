#include "capture/selftest/kernels.h"

#include <fmt/core.h>

#include <array>
#include <random>

namespace lanescope::selftest {
namespace {

// Only the compiler's own functions are used: some run-time compilers come without a maths library.
constexpr std::string_view kHipWords = R"(
#pragma clang fp contract(off)
#define KERNEL extern "C" __global__
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define ITEM ((U32)threadIdx.x)
#define INDEX ((U32)(blockIdx.x * GROUP + threadIdx.x))
#define ONES(x) __builtin_popcount(x)
#define ZEROS(x) __builtin_clz(x)
#define FMA32 __builtin_fmaf
#define FMA64 __builtin_fma
#define FLOOR __builtin_floorf
#define LARGER __builtin_fmaxf
#define BITS32(x) __builtin_bit_cast(U32, x)
#define BITS64(x) __builtin_bit_cast(U64, x)
#define ADD(p, x) __atomic_fetch_add(p, x, __ATOMIC_RELAXED)
#define XOR(p, x) __atomic_fetch_xor(p, x, __ATOMIC_RELAXED)
#define MAX(p, x) __atomic_fetch_max(p, x, __ATOMIC_RELAXED)
#define EXP2 __builtin_exp2f
#define LOG2 __builtin_log2f
#define RSQRT __builtin_amdgcn_rsqf
#define SIN_OF_TURNS __builtin_amdgcn_sinf
#define HAS_DOUBLES
)";

constexpr std::string_view kOpenClWords = R"(
#pragma OPENCL FP_CONTRACT OFF
#define KERNEL __kernel
#define GLOBAL __global
#define SHARED __local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ITEM ((U32)get_local_id(0))
#define INDEX ((U32)get_global_id(0))
#define ONES popcount
#define ZEROS clz
#define FMA32 fma
#define FMA64 fma
#define FLOOR floor
#define LARGER fmax
#define BITS32 as_uint
#define BITS64 as_ulong
#define ADD atomic_add
#define XOR atomic_xor
#define MAX atomic_max
#define EXP2 exp2
#define LOG2 log2
#define RSQRT rsqrt
#define SIN_OF_TURNS(x) sinpi(2 * (x))
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_DOUBLES
#endif
)";

constexpr std::string_view kCommonKernels = R"(
typedef unsigned int U32;
typedef unsigned long U64;
#define ARGUMENTS GLOBAL const U32* in, GLOBAL U32* out, U32 count
#define READ const U32 i = INDEX, a = in[4 * i], b = in[4 * i + 1], c = in[4 * i + 2]
#define WRITE(w, x, y, z) if (i < count) { out[4 * i] = w; out[4 * i + 1] = x; out[4 * i + 2] = y; out[4 * i + 3] = z; }
// From -128 to 128, and never denormal.
#define REAL(x) ((float)((int)(x) >> 8) * 0x1p-16f)

KERNEL void integers(ARGUMENTS) {
    READ;
    const U64 wide = ((U64)a << 32 | b) / ((U64)c + 1) + (U64)a * b;
    WRITE(a * b + (c >> (a & 31)) + (U32)((int)b >> (c & 31)), a / (b | 1) + (U32)((int)a % (int)(c >> 9 | 1)),
          ONES(a) + 64 * ZEROS(b | 1), (U32)(wide ^ wide >> 32));
}
KERNEL void floats(ARGUMENTS) {
    READ;
    const float x = REAL(a), y = REAL(b), z = REAL(c);
    WRITE(BITS32(x * y + z), BITS32(FMA32(x, y, z)), BITS32(LARGER(FLOOR(x), y)), BITS32((float)a) + (U32)(int)(x * y));
}
#ifdef HAS_DOUBLES
KERNEL void doubles(ARGUMENTS) {
    READ;
    const double x = (double)(int)a / ((double)b + 1);
    const U64 fused = BITS64(FMA64(x, x, (double)c));
    WRITE((U32)BITS64(x), (U32)(BITS64(x) >> 32), (U32)(fused ^ fused >> 32), BITS32((float)x));
}
#endif
KERNEL void branches(ARGUMENTS) {
    READ;
    U32 steps = 0, peak = 0;
    for (U32 n = a % 1000 + 1; n != 1 && steps != b % 256; ++steps) {
        if (n % 2 == 0) n /= 2;
        else if ((n = 3 * n + 1) > peak) peak = n;
    }
    WRITE(steps, peak, c, 0);
}
KERNEL void local_memory(ARGUMENTS) {
    READ;
    SHARED U32 sums[GROUP];
    sums[ITEM] = a;
    for (U32 step = 1; step < GROUP; step *= 2) {
        BARRIER;
        const U32 before = ITEM >= step ? sums[ITEM - step] : 0;
        BARRIER;
        sums[ITEM] += before;
    }
    BARRIER;
    WRITE(sums[ITEM], sums[b % GROUP], sums[c % GROUP], sums[GROUP - 1]);
}
KERNEL void private_memory(ARGUMENTS) {
    READ;
    volatile U32 table[64];
    for (U32 k = 0; k < 64; ++k) table[k] = a * k;
    table[b % 64] = c;
    WRITE(table[a % 64], table[b % 64], table[c % 64], table[table[7] % 64]);
}
KERNEL void atomics(ARGUMENTS) {
    READ;
    if (i >= count) return;
    ADD(&out[b % 16], a);
    XOR(&out[16 + c % 16], a);
    MAX(&out[32 + a % 16], b);
}
KERNEL void approximations(ARGUMENTS) {
    READ;
    const float x = (float)(a >> 8) * 0x1p-24f, y = (float)(b >> 8) * 0x1p-16f + 2;
    WRITE(BITS32(EXP2(x)), BITS32(LOG2(y)), BITS32(RSQRT(y)), BITS32(SIN_OF_TURNS(REAL(c) * 0x1p-8f)));
}
)";

constexpr std::string_view kHipKernels = R"(
KERNEL void halves(ARGUMENTS) {
    READ;
    typedef _Float16 Pair __attribute__((ext_vector_type(2)));
    const Pair x = {(_Float16)REAL(a), (_Float16)REAL(b)}, y = {(_Float16)REAL(c), (_Float16)0.375f};
    WRITE(BITS32(x), BITS32(x * y), BITS32(x + y), BITS32((float)(x.y - y.x)));
}
KERNEL void across_lanes(ARGUMENTS) {
    READ;
    WRITE(__builtin_amdgcn_ds_bpermute(4 * (b % 32), a), __builtin_amdgcn_update_dpp(c, a, 0x111, 0xf, 0xf, false),
          __builtin_amdgcn_ds_swizzle(a, 0x041f), __builtin_amdgcn_readlane(c, 5));
}
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__)
// Small whole numbers, whose sums do not depend on how the device rounds.
KERNEL void matrices(ARGUMENTS) {
    READ;
    typedef float Four __attribute__((ext_vector_type(4)));
    const Four start = {1, 2, 3, (float)(c % 64)};
    const Four sum = __builtin_amdgcn_mfma_f32_16x16x4f32((float)(a % 64), (float)(b % 64), start, 0, 0, 0);
    WRITE((U32)sum.x, (U32)sum.y, (U32)sum.z, (U32)sum.w);
}
#endif
)";

// CUDA has no interpreter, so one kernel is enough to try recording, dumping and replaying.
constexpr std::string_view kPtx = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry integers(.param .u64 in, .param .u64 out, .param .u32 count) {
    .reg .u32 %i, %n, %x<4>;
    .reg .u64 %in, %out;
    .reg .pred %past;
    mov.u32 %x0, %ctaid.x;
    mov.u32 %x1, %ntid.x;
    mov.u32 %x2, %tid.x;
    mad.lo.u32 %i, %x0, %x1, %x2;
    ld.param.u32 %n, [count];
    setp.ge.u32 %past, %i, %n;
    @%past ret;
    ld.param.u64 %in, [in];
    ld.param.u64 %out, [out];
    mad.wide.u32 %in, %i, 16, %in;
    mad.wide.u32 %out, %i, 16, %out;
    ld.v4.u32 {%x0, %x1, %x2, %x3}, [%in];
    mad.lo.u32 %x3, %x0, %x1, %x2;
    mul.hi.u32 %x1, %x0, %x1;
    popc.b32 %x0, %x0;
    st.v4.u32 [%out], {%x0, %x1, %x2, %x3};
    ret;
}
)";

}  // namespace

std::vector<std::string> kernelNames(Api api) {
    if (api == Api::Cuda) return {"integers"};
    std::vector<std::string> names{"integers",     "floats",         "doubles", "branches",
                                   "local_memory", "private_memory", "atomics", "approximations"};
    if (api == Api::Hip) names.insert(names.end(), {"halves", "across_lanes", "matrices"});
    return names;
}

std::string sourceFor(Api api) {
    if (api == Api::Cuda) return std::string(kPtx);
    return fmt::format("#define GROUP {}{}{}{}", kGroupSize, api == Api::Hip ? kHipWords : kOpenClWords,
                       kCommonKernels, api == Api::Hip ? kHipKernels : "");
}

Words input() {
    constexpr std::array<std::uint32_t, 4> kEdges{0, 1, 0x8000'0000, 0xffff'ffff};
    // NOLINTNEXTLINE(bugprone-random-generator-seed): the test and its child must make the same words.
    std::mt19937 random;
    Words words(kWordCount);
    for (std::uint32_t& word : words)
        word = random() % 8 == 0 ? kEdges[random() % kEdges.size()] : static_cast<std::uint32_t>(random());
    return words;
}

}  // namespace lanescope::selftest
