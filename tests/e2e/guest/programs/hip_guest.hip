#include <hip/hip_runtime.h>

#include "tests/e2e/guest/programs/scenarios.h"

extern "C" {
__global__ void mark0(int value) {}
__global__ void mark1(int value) {}
__global__ void mark2(int value) {}
__global__ void mark3(int value) {}
}

void gpu::launch(int value, int kernel) {
    void (*const others[])(int) = {mark1, mark2, mark3};
    if (kernel > 0) return others[kernel - 1]<<<1, 1>>>(value);
    mark0<<<1, 1>>>(value);  // the launch
}

void gpu::wait() {
    CHECK(hipDeviceSynchronize());
}

void gpu::query() {
    int device = 0;
    CHECK(hipGetDevice(&device));
}

int gpu::fail() {
    return hipSetDevice(99);
}

void* gpu::allocate(std::size_t bytes) {
    void* memory = nullptr;
    CHECK(hipMalloc(&memory, bytes));
    return memory;
}

void gpu::release(void* memory) {
    CHECK(hipFree(memory));
}

void gpu::hang(std::atomic<bool>& isAboutTo) {
    hipStream_t stream = nullptr;
    CHECK(hipStreamCreate(&stream));
    const auto block = [](hipStream_t, hipError_t, void*) {
        for (;;) pause();
    };
    CHECK(hipStreamAddCallback(stream, block, nullptr, 0));
    mark0<<<1, 1, 0, stream>>>(1);
    isAboutTo = true;
    CHECK(hipStreamSynchronize(stream));
}

int main(int argc, char** argv) {
    return scenarios::run(argc, argv);
}
