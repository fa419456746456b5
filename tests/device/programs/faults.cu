// A small solver, clean or with one planted fault. The captures in tests/fixtures/faults are of it.

#include <cuda_runtime.h>

#include <chrono>
#include <vector>

#include "tests/support/scenario.h"

namespace {

constexpr int kCount = 1 << 22;
constexpr int kSteps = 40;
constexpr std::size_t kBytes = kCount * sizeof(float);

__global__ void relax(float* x, int rounds) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= kCount) return;
    float value = x[i];
    for (int round = 0; round < rounds; ++round) value = value * 0.999F + 0.001F;
    x[i] = value;
}

__global__ void smooth(float* x, int rounds) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i];
    for (int round = 0; round < rounds; ++round) value = sqrtf(value + 1);
    x[i] = value;
}

__global__ void nudge(float* x) {
    x[threadIdx.x] += 1;
}

/// What the host does for each step. It is shorter than the step, so it costs nothing if it overlaps.
void prepareStep() {
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(150);
    while (std::chrono::steady_clock::now() < end) {
    }
}

struct Faults {
    int tinyLaunches = 0;
    bool synchronises = false;
    bool allocates = false;
    bool copiesPageable = false;
    int relaxGroup = 256;
    int smoothRounds = 100;
};

void solve(Faults faults) {
    float* x = nullptr;
    float* pinned = nullptr;
    CHECK(cudaMalloc(&x, kBytes));
    CHECK(cudaMallocHost(&pinned, kBytes));
    std::vector<float> pageable(kCount);
    std::fill_n(pinned, kCount, 0);
    // Asking for a kernel's attributes loads it, which would otherwise hold up its first launch.
    cudaFuncAttributes attributes;
    for (const void* kernel : {(void*)relax, (void*)smooth, (void*)nudge})
        CHECK(cudaFuncGetAttributes(&attributes, kernel));
    CHECK(cudaMemcpy(x, pinned, kBytes, cudaMemcpyHostToDevice));

    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step < kSteps; ++step) {
        prepareStep();
        void* scratch = nullptr;
        if (faults.allocates) CHECK(cudaMalloc(&scratch, kBytes));
        if (faults.copiesPageable) CHECK(cudaMemcpyAsync(x, pageable.data(), kBytes, cudaMemcpyHostToDevice));
        relax<<<(kCount - 1) / faults.relaxGroup + 1, faults.relaxGroup>>>(x, 1500);
        smooth<<<kCount / 256, 256>>>(x, faults.smoothRounds);
        for (int i = 0; i < faults.tinyLaunches; ++i) nudge<<<1, 32>>>(x);
        if (faults.synchronises) CHECK(cudaDeviceSynchronize());
        if (faults.allocates) CHECK(cudaFree(scratch));
    }
    CHECK(cudaDeviceSynchronize());
    report("nanoseconds", std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
    CHECK(cudaMemcpy(pinned, x, kBytes, cudaMemcpyDeviceToHost));

    int groups = 0;
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&groups, relax, faults.relaxGroup, 0));
    report("waves", groups * ((faults.relaxGroup + 31) / 32));
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"clean", [] { solve({}); }},
                        {"tiny-launches", [] { solve({.tinyLaunches = 200}); }},
                        {"synchronise", [] { solve({.synchronises = true}); }},
                        {"allocation-in-loop", [] { solve({.allocates = true}); }},
                        {"pageable-copies", [] { solve({.copiesPageable = true}); }},
                        {"partial-waves", [] { solve({.relaxGroup = 40}); }},
                        {"slower", [] { solve({.smoothRounds = 125}); }}});
}
