// rocRAND's own kernels, against its engines run on the host.

#include <hip/hip_runtime.h>

#define FQUALIFIERS __forceinline__ __host__ __device__
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>
#include <rocrand/rocrand_sobol32_precomputed.h>

#include <cstdio>
#include <functional>
#include <vector>

namespace {

constexpr unsigned long long kSeed = 12345;
constexpr size_t kCount = 1 << 18;
/// Each work-item of a pseudo-random generator has a subsequence of its own, and they take turns.
constexpr size_t kEngines = 512 * 256;

bool agrees(const char* name, rocrand_rng_type type, size_t step,
            const std::function<unsigned(size_t)>& expected) {
    rocrand_generator generator = nullptr;
    unsigned* numbers = nullptr;
    std::vector<unsigned> got(kCount);
    if (rocrand_create_generator(&generator, type) != 0 || hipMalloc(&numbers, 4 * kCount) != 0) return false;
    if (type != ROCRAND_RNG_QUASI_SOBOL32) rocrand_set_seed(generator, kSeed);
    if (rocrand_generate(generator, numbers, kCount) != 0 ||
        hipMemcpy(got.data(), numbers, 4 * kCount, hipMemcpyDeviceToHost) != 0) {
        std::printf("  %s did not run\n", name);
        return false;
    }
    size_t checked = 0;
    size_t wrong = 0;
    for (size_t i = 0; i < kCount; i += step, ++checked) wrong += got[i] != expected(i);
    std::printf("  %s: %zu of %zu numbers agree\n", name, checked - wrong, checked);
    return wrong == 0;
}

template <class State>
unsigned inTurns(size_t index) {
    State state;
    rocrand_init(kSeed, index % kEngines, index / kEngines, &state);
    return rocrand(&state);
}

}  // namespace

int main() {
    bool all = agrees("philox4x32_10", ROCRAND_RNG_PSEUDO_PHILOX4_32_10, 1, [](size_t index) {
        rocrand_state_philox4x32_10 state;
        rocrand_init(kSeed, 0, index, &state);
        return rocrand(&state);
    });
    all &= agrees("sobol32", ROCRAND_RNG_QUASI_SOBOL32, 1, [](size_t index) {
        rocrand_state_sobol32 state;
        rocrand_init(h_sobol32_direction_vectors, index, &state);
        return rocrand(&state);
    });
    all &= agrees("mrg32k3a", ROCRAND_RNG_PSEUDO_MRG32K3A, 1, inTurns<rocrand_state_mrg32k3a>);
    all &= agrees("xorwow", ROCRAND_RNG_PSEUDO_XORWOW, 31, inTurns<rocrand_state_xorwow>);
    return all ? 0 : 1;
}
