// What a tiny CUDA launch costs. `launches [COUNT [EVERY]]` launches COUNT empty kernels on one stream, waits
// for the device after each EVERY of them, and prints the time for one.

#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void tiny(float* values, int count, float step) {
    if (static_cast<int>(threadIdx.x) < count) values[threadIdx.x] += step;
}

static void launch(float* values, cudaStream_t stream, long count, long every) {
    for (long i = 1; i <= count; ++i) {
        tiny<<<1, 32, 0, stream>>>(values, 32, 1.0F);
        if (i % every == 0 || i == count) cudaStreamSynchronize(stream);
    }
}

int main(int argc, char** argv) {
    const long count = argc > 1 ? std::atol(argv[1]) : 300'000;
    const long every = argc > 2 ? std::atol(argv[2]) : count;
    if (count <= 0 || every <= 0) {
        std::fputs("usage: launches [COUNT [EVERY]]\n", stderr);
        return 2;
    }
    float* values = nullptr;
    cudaStream_t stream = nullptr;
    cudaMalloc(&values, 32 * sizeof(float));
    cudaStreamCreate(&stream);
    launch(values, stream, 1000, every);

    const auto start = std::chrono::steady_clock::now();
    launch(values, stream, count, every);
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;

    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
        std::fprintf(stderr, "launches: %s\n", cudaGetErrorString(error));
        return 1;
    }
    std::printf("ns_per_op=%.1f\n", took.count() / static_cast<double>(count));
}
