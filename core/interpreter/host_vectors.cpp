#include "core/interpreter/host_vectors.h"

#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>) && !defined(__clang__)
#include <sys/platform/x86.h>
#endif

namespace lanescope::interpreter {

bool hostHasAvx2() {
#if defined(CPU_FEATURE_ACTIVE)
    // The C library's answer heeds GLIBC_TUNABLES, by which the tests reach the portable code.
    return CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(BMI2);
#elif defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

}  // namespace lanescope::interpreter
