// Lanes that diverge, on two streams.
// It finds the longest Collatz chain. Neighbouring numbers need very different numbers of steps.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr unsigned kBlock = 256;

struct Range {
    unsigned first;
    unsigned count;
};

__global__ void fill_range(Range range, unsigned* numbers) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < range.count) numbers[i] = range.first + i;
}

__global__ void count_steps(const unsigned* numbers, unsigned* steps, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    unsigned long long n = numbers[i];
    unsigned taken = 0;
    while (n != 1) {
        if (n % 2 == 0) {
            n /= 2;
        } else {
            n = 3 * n + 1;
        }
        ++taken;
    }
    steps[i] = taken;
}

__global__ void find_longest(const unsigned* steps, unsigned count, unsigned* longest) {
    __shared__ unsigned tile[kBlock];
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = i < count ? steps[i] : 0;
    __syncthreads();
    for (unsigned half = kBlock / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) tile[threadIdx.x] = max(tile[threadIdx.x], tile[threadIdx.x + half]);
        __syncthreads();
    }
    if (threadIdx.x == 0) atomicMax(longest, tile[0]);
}

static void check(hipError_t status) {
    if (status == hipSuccess) return;
    std::fprintf(stderr, "collatz: %s\n", hipGetErrorString(status));
    std::exit(1);
}

static unsigned longestOnHost(unsigned last) {
    unsigned longest = 0;
    for (unsigned start = 1; start <= last; ++start) {
        unsigned taken = 0;
        for (unsigned long long n = start; n != 1; ++taken) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        longest = std::max(longest, taken);
    }
    return longest;
}

struct Worker {
    hipStream_t stream;
    unsigned* numbers;
    unsigned* steps;
};

int main() {
    constexpr unsigned kBatches = 12;
    constexpr unsigned kBatchSize = 5000;
    constexpr unsigned kGroups = (kBatchSize + kBlock - 1) / kBlock;

    unsigned* longest = nullptr;
    check(hipMalloc(&longest, sizeof(unsigned)));
    check(hipMemset(longest, 0, sizeof(unsigned)));
    std::vector<Worker> workers(2);
    for (Worker& worker : workers) {
        check(hipStreamCreate(&worker.stream));
        check(hipMalloc(&worker.numbers, kBatchSize * sizeof(unsigned)));
        check(hipMalloc(&worker.steps, kBatchSize * sizeof(unsigned)));
    }

    for (unsigned batch = 0; batch < kBatches; ++batch) {
        const Worker& worker = workers[batch % workers.size()];
        const Range range{1 + batch * kBatchSize, kBatchSize};
        fill_range<<<kGroups, kBlock, 0, worker.stream>>>(range, worker.numbers);
        count_steps<<<kGroups, kBlock, 0, worker.stream>>>(worker.numbers, worker.steps, range.count);
        find_longest<<<kGroups, kBlock, 0, worker.stream>>>(worker.steps, range.count, longest);
        check(hipGetLastError());
    }
    check(hipDeviceSynchronize());

    unsigned result = 0;
    check(hipMemcpy(&result, longest, sizeof result, hipMemcpyDeviceToHost));
    for (const Worker& worker : workers) {
        check(hipFree(worker.numbers));
        check(hipFree(worker.steps));
        check(hipStreamDestroy(worker.stream));
    }
    check(hipFree(longest));

    const bool right = result == longestOnHost(kBatches * kBatchSize);
    std::printf("The longest chain up to %u has %u steps; the host %s.\n", kBatches * kBatchSize, result,
                right ? "agrees" : "DISAGREES");
    return right ? 0 : 1;
}
