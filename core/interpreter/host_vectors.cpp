#include "core/interpreter/host_vectors.h"

#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>) && !defined(__clang__) && !defined(LANESCOPE_OLD_LIBC)
#include <sys/platform/x86.h>
#endif

namespace lanescope::interpreter {

HostVectors hostVectors() {
#if defined(CPU_FEATURE_ACTIVE)
    // The C library's answer heeds GLIBC_TUNABLES, by which the tests reach the other code.
    if (!CPU_FEATURE_ACTIVE(AVX2) || !CPU_FEATURE_ACTIVE(FMA) || !CPU_FEATURE_ACTIVE(BMI2))
        return HostVectors::Any;
    const bool isWide = CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512VL) &&
                        CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
                        CPU_FEATURE_ACTIVE(AVX512CD);
    return isWide ? HostVectors::Avx512 : HostVectors::Avx2;
#elif defined(__x86_64__)
    const bool hasAvx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    return hasAvx2 ? HostVectors::Avx2 : HostVectors::Any;
#else
    return HostVectors::Any;
#endif
}

}  // namespace lanescope::interpreter
