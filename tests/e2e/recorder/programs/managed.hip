// A managed variable makes the runtime do device work of its own, so it has a program to itself.

#include <vector>

#include "tests/e2e/recorder/programs/scenario.h"

__managed__ int shared = 1;

__global__ void gather(const int* mapped, const int* registered, int* managed, int* pooled) {
    *pooled = *managed += *mapped + *registered + shared++;
}

int main() {
    std::vector<int> first(2048, 10);
    std::vector<int> second(2048, 100);
    void* mapped = nullptr;
    int* managed = nullptr;
    void* pooled = nullptr;
    hipStream_t stream = nullptr;
    CHECK(hipHostRegister(first.data(), 4096, hipHostRegisterMapped));
    CHECK(hipHostRegister(second.data(), 4096, hipHostRegisterMapped));
    CHECK(hipHostGetDevicePointer(&mapped, first.data() + 2, 0));
    CHECK(hipMallocManaged(&managed, sizeof(int)));
    CHECK(hipStreamCreate(&stream));
    CHECK(hipMallocAsync(&pooled, sizeof(int), stream));
    *managed = 1000;
    for (int i = 0; i < 2; ++i) {
        gather<<<1, 1, 0, stream>>>(static_cast<int*>(mapped), second.data(), managed,
                                    static_cast<int*>(pooled));
    }
    CHECK(hipFreeAsync(pooled, stream));
    CHECK(hipStreamSynchronize(stream));
    report("result", *managed);
    CHECK(hipHostUnregister(first.data()));
    CHECK(hipHostUnregister(second.data()));
}
