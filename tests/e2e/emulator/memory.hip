// Each kind of memory and of copy, checked by the program itself.

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "tests/e2e/emulator/cases.h"

__device__ int counter = 5;
__constant__ int factors[4];
__device__ int* counterAddress = &counter;
__managed__ int managedTotal = 100;

__global__ void twice(int* values, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] *= 2;
}

__global__ void useSymbols() {
    atomicAdd(counterAddress, factors[threadIdx.x]);
}

__global__ void addToManaged() {
    atomicAdd(&managedTotal, threadIdx.x);
}

__global__ void useHeap(int* sums) {
    const int count = 4 + threadIdx.x;
    volatile int* block = static_cast<int*>(malloc(count * sizeof(int)));
    if (!block) return;
    for (int i = 0; i < count; ++i) block[i] = 3;
    int sum = 0;
    for (int i = 0; i < count; ++i) sum += block[i];
    sums[threadIdx.x] = sum;
    free(const_cast<int*>(block));
}

namespace {

constexpr std::uint32_t kPoison = 0xDEADBEEF;

void launchTwice(int* values, int count, hipStream_t stream = nullptr) {
    twice<<<(count + 255) / 256, 256, 0, stream>>>(values, count);
    HIP(hipGetLastError());
}

void requireDoubledInPlace(int* host, int* device, int count) {
    const std::vector<int> input = sequence(count);
    std::copy(input.begin(), input.end(), host);
    launchTwice(device, count);
    HIP(hipDeviceSynchronize());
    REQUIRE(std::vector<int>(host, host + count) == sequence(count, 0, 2));
}

// The runtime stages small copies and pins large ones.
void copies() {
    for (const int count : {1, 1001, 300'000, 40'000'000}) {
        int* first = upload(sequence(count));
        int* second = deviceArray<int>(count);
        const int doubled = std::min(count, 300'000);
        HIP(hipMemcpy(second, first, doubled * sizeof(int), hipMemcpyDeviceToDevice));
        launchTwice(second, doubled);
        REQUIRE(download(second, doubled) == sequence(doubled, 0, 2));
        REQUIRE(download(first, count) == sequence(count));
        HIP(hipFree(first));
        HIP(hipFree(second));
    }
}

void fills() {
    std::vector<unsigned char> expected(1003, 1);
    unsigned char* bytes = upload(expected);
    HIP(hipMemset(bytes + 3, 7, 997));
    std::fill_n(expected.begin() + 3, 997, 7);
    REQUIRE(download(bytes, expected.size()) == expected);

    int* words = deviceArray<int>(777);
    HIP(hipMemsetD32(words, 0x01020304, 777));
    REQUIRE(download(words, 777) == sequence(777, 0x01020304, 0));
}

void pitchedCopies() {
    // An odd width is copied row by row, and an even one as a box.
    for (const std::size_t width : {37, 40}) {
        constexpr std::size_t kHeight = 9;
        std::vector<char> in(width * kHeight);
        for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<char>(i % 101);
        char* image = nullptr;
        std::size_t pitch = 0;
        HIP(hipMallocPitch(reinterpret_cast<void**>(&image), &pitch, width, kHeight));
        REQUIRE(pitch >= width);
        HIP(hipMemcpy2D(image, pitch, in.data(), width, width, kHeight, hipMemcpyHostToDevice));
        REQUIRE(download(image + 3 * pitch + 2, 1)[0] == in[3 * width + 2]);

        char* out = nullptr;
        HIP(hipHostMalloc(&out, in.size()));
        HIP(hipMemset2D(image, pitch, 0, width, 1));
        std::fill_n(in.begin(), width, 0);
        HIP(hipMemcpy2D(out, width, image, pitch, width, kHeight, hipMemcpyDeviceToHost));
        REQUIRE(std::equal(in.begin(), in.end(), out));
    }
}

void volumeCopies() {
    const hipExtent extent = make_hipExtent(6 * sizeof(int), 5, 4);
    std::vector<int> in = sequence(6 * 5 * 4);
    std::vector<int> out(in.size());
    hipPitchedPtr volume;
    HIP(hipMalloc3D(&volume, extent));
    const auto copy = [&](hipPitchedPtr to, hipPitchedPtr from, hipMemcpyKind kind) {
        hipMemcpy3DParms parameters{};
        parameters.dstPtr = to;
        parameters.srcPtr = from;
        parameters.extent = extent;
        parameters.kind = kind;
        HIP(hipMemcpy3D(&parameters));
    };
    copy(volume, make_hipPitchedPtr(in.data(), extent.width, 6, 5), hipMemcpyHostToDevice);
    const char* row = static_cast<char*>(volume.ptr) + (2 * 5 + 3) * volume.pitch;
    REQUIRE(download(reinterpret_cast<const int*>(row), 6) == sequence(6, (2 * 5 + 3) * 6));
    copy(make_hipPitchedPtr(out.data(), extent.width, 6, 5), volume, hipMemcpyDeviceToHost);
    REQUIRE(out == in);
}

void pinned() {
    int* values = nullptr;
    HIP(hipHostMalloc(&values, 500 * sizeof(int)));
    requireDoubledInPlace(values, values, 500);
    HIP(hipHostFree(values));
}

void registered() {
    std::vector<int> values(5000);
    HIP(hipHostRegister(values.data(), values.size() * sizeof(int), hipHostRegisterMapped));
    void* device = nullptr;
    HIP(hipHostGetDevicePointer(&device, values.data(), 0));
    requireDoubledInPlace(values.data(), static_cast<int*>(device), 5000);
    HIP(hipHostUnregister(values.data()));
}

void managed() {
    int* values = nullptr;
    HIP(hipMallocManaged(&values, 500 * sizeof(int)));
    REQUIRE(static_cast<std::uint32_t>(values[499]) == kPoison);
    HIP(hipMemPrefetchAsync(values, 500 * sizeof(int), 0));
    requireDoubledInPlace(values, values, 500);
    REQUIRE(download(values, 500) == sequence(500, 0, 2));
    HIP(hipFree(values));
    REQUIRE(msync(values, 1, MS_ASYNC) != 0);  // Its pages went back to the system.
}

void managedAdvice() {
    int supported = 0;
    HIP(hipDeviceGetAttribute(&supported, hipDeviceAttributeManagedMemory, 0));
    REQUIRE(supported == 1);
    constexpr std::size_t kPage = 4096;
    char* bytes = nullptr;
    HIP(hipMallocManaged(&bytes, 3 * kPage));
    const auto firstPages = [bytes](hipMemRangeAttribute attribute, std::size_t count) {
        int value = 99;
        HIP(hipMemRangeGetAttribute(&value, sizeof value, attribute, bytes, count * kPage));
        return value;
    };
    HIP(hipMemAdvise(bytes, 2 * kPage, hipMemAdviseSetReadMostly, 0));
    REQUIRE(firstPages(hipMemRangeAttributeReadMostly, 2) == 1);
    REQUIRE(firstPages(hipMemRangeAttributeReadMostly, 3) == 0);
    HIP(hipMemPrefetchAsync(bytes, kPage, hipCpuDeviceId));
    HIP(hipDeviceSynchronize());
    REQUIRE(firstPages(hipMemRangeAttributeLastPrefetchLocation, 1) == hipCpuDeviceId);

    bytes[0] = 1;
    HIP(hipMemAdvise(bytes, 3 * kPage, hipMemAdviseSetAccessedBy, 0));
    REQUIRE(firstPages(hipMemRangeAttributeAccessedBy, 3) == 0);
    HIP(hipMemAdvise(bytes, 3 * kPage, hipMemAdviseUnsetAccessedBy, 0));
    REQUIRE(firstPages(hipMemRangeAttributeAccessedBy, 3) == hipInvalidDeviceId && bytes[0] == 1);
}

// With an argument, the kernel gets only that access to the second half.
void virtualMemory() {
    constexpr int kCount = 2048;
    constexpr std::size_t kHalf = kCount / 2 * sizeof(int);
    // hipMemAllocationProp as ROCm 6 lays it out, whichever headers this is compiled with.
    const struct {
        hipMemAllocationType type = hipMemAllocationTypePinned;
        hipMemAllocationHandleType handleType = hipMemHandleTypeNone;
        hipMemLocation location{hipMemLocationTypeDevice, 0};
        std::uint64_t rest[2]{};
    } properties;
    void* start = nullptr;
    HIP(hipMemAddressReserve(&start, 2 * kHalf, 0, nullptr, 0));
    int* values = static_cast<int*>(start);
    for (const int first : {0, kCount / 2}) {
        hipMemGenericAllocationHandle_t handle;
        HIP(hipMemCreate(&handle, kHalf, reinterpret_cast<const hipMemAllocationProp*>(&properties), 0));
        HIP(hipMemMap(values + first, kHalf, 0, handle, 0));
        HIP(hipMemRelease(handle));
    }
    hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
    HIP(hipMemSetAccess(values, 2 * kHalf, &access, 1));
    HIP(hipMemcpy(values, sequence(kCount).data(), 2 * kHalf, hipMemcpyHostToDevice));
    if (caseArgument) {
        access.flags = static_cast<hipMemAccessFlags>(std::atoi(caseArgument));
        HIP(hipMemSetAccess(values + kCount / 2, kHalf, &access, 1));
    }
    launchTwice(values, kCount);
    REQUIRE(download(values, kCount) == sequence(kCount, 0, 2));
    for (const int first : {0, kCount / 2}) HIP(hipMemUnmap(values + first, kHalf));
    HIP(hipMemAddressFree(start, 2 * kHalf));
}

void managedVariable() {
    addToManaged<<<1, 5>>>();
    HIP(hipDeviceSynchronize());
    REQUIRE(managedTotal == 110);
    managedTotal = 1;
    addToManaged<<<1, 3>>>();
    HIP(hipDeviceSynchronize());
    REQUIRE(managedTotal == 4);
}

void streamOrdered() {
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    for (int round = 0; round < 3; ++round) {
        std::vector<int> values = sequence(700, round);
        void* device = nullptr;
        HIP(hipMallocAsync(&device, 700 * sizeof(int), stream));
        HIP(hipMemcpyAsync(device, values.data(), 700 * sizeof(int), hipMemcpyHostToDevice, stream));
        launchTwice(static_cast<int*>(device), 700, stream);
        HIP(hipMemcpyAsync(values.data(), device, 700 * sizeof(int), hipMemcpyDeviceToHost, stream));
        HIP(hipFreeAsync(device, stream));
        HIP(hipStreamSynchronize(stream));
        REQUIRE(values == sequence(700, 2 * round, 2));
    }
}

void symbols() {
    const int values[4] = {1, 20, 300, 4000};
    HIP(hipMemcpyToSymbol(HIP_SYMBOL(factors), values, sizeof values));
    useSymbols<<<1, 4>>>();
    int total = 0;
    HIP(hipMemcpyFromSymbol(&total, HIP_SYMBOL(counter), sizeof total));
    REQUIRE(total == 4326);
}

void heap() {
    int* sums = deviceArray<int>(8);
    useHeap<<<1, 8>>>(sums);
    REQUIRE(download(sums, 8) == sequence(8, 12, 3));
}

void poison() {
    for (int round = 0; round < 2; ++round) {
        auto* words = deviceArray<std::uint32_t>(1000);
        REQUIRE(download(words, 1000) == std::vector<std::uint32_t>(1000, kPoison));
        HIP(hipMemset(words, 0, 1000 * sizeof *words));
        HIP(hipFree(words));
    }
    std::uint32_t* host = nullptr;
    HIP(hipHostMalloc(&host, 64));
    REQUIRE(host[15] == kPoison);
}

void hugeAllocation() {
    constexpr std::size_t kWords = (std::size_t{2} << 30) / 4 + 3;
    auto* words = deviceArray<std::uint32_t>(kWords);
    HIP(hipMemset(words + 5, 0, 4));
    REQUIRE(download(words + 5, 1)[0] == 0);
    // What was written at one place shows at no other.
    for (std::size_t i = 5 + (1 << 19); i < kWords; i += 1 << 19)
        REQUIRE(download(words + i, 1)[0] == kPoison);
    REQUIRE(download(words + kWords - 1, 1)[0] == kPoison);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    REQUIRE(usage.ru_maxrss < 1 << 20);
}

void outOfMemory() {
    std::size_t before = 0;
    std::size_t after = 0;
    std::size_t total = 0;
    HIP(hipMemGetInfo(&before, &total));
    void* block = deviceArray<char>(64 << 20);
    HIP(hipMemGetInfo(&after, &total));
    REQUIRE(before - after >= 64 << 20);
    REQUIRE(hipMalloc(&block, total + 1) == hipErrorOutOfMemory);
    REQUIRE(hipMallocManaged(&block, std::size_t{1} << 45) == hipErrorOutOfMemory);
}

void severalGpus() {
    int count = 0;
    HIP(hipGetDeviceCount(&count));
    REQUIRE(count == std::atoi(caseArgument));
    std::set<int> buses;
    int* previous = nullptr;
    for (int gpu = 0; gpu < count; ++gpu) {
        HIP(hipSetDevice(gpu));
        int bus = 0;
        HIP(hipDeviceGetAttribute(&bus, hipDeviceAttributePciBusId, gpu));
        REQUIRE(buses.insert(bus).second);
        symbols();  // Each GPU has variables of its own.

        int* values = upload(sequence(1000));
        if (previous) HIP(hipMemcpyPeer(values, gpu, previous, gpu - 1, 1000 * sizeof(int)));
        launchTwice(values, 1000);
        REQUIRE(download(values, 1000) == sequence(1000, 0, 2 << gpu));
        previous = values;
    }
}

void peerAccess() {
    int* before = upload(sequence(1000));
    HIP(hipSetDevice(1));
    int possible = 0;
    HIP(hipDeviceCanAccessPeer(&possible, 1, 0));
    REQUIRE(possible == 1);
    HIP(hipDeviceEnablePeerAccess(0, 0));
    HIP(hipSetDevice(0));
    int* after = upload(sequence(1000));
    HIP(hipSetDevice(1));
    for (int* values : {before, after}) {
        launchTwice(values, 1000);
        HIP(hipDeviceSynchronize());
        REQUIRE(download(values, 1000) == sequence(1000, 0, 2));
    }
}

// More than a process may have mappings.
void manyAllocations() {
    std::vector<int*> blocks(70'000);
    for (int*& block : blocks) block = deviceArray<int>(1);
    HIP(hipMemsetD32(blocks.back(), 21, 1));
    launchTwice(blocks.back(), 1);
    REQUIRE(download(blocks.back(), 1)[0] == 42);
}

}  // namespace

int main(int argc, char** argv) {
    return runCase(argc, argv,
                   {{"copies", copies},
                    {"fills", fills},
                    {"pitched-copies", pitchedCopies},
                    {"volume-copies", volumeCopies},
                    {"pinned", pinned},
                    {"registered", registered},
                    {"managed", managed},
                    {"managed-advice", managedAdvice},
                    {"virtual-memory", virtualMemory},
                    {"managed-variable", managedVariable},
                    {"stream-ordered", streamOrdered},
                    {"symbols", symbols},
                    {"heap", heap},
                    {"poison", poison},
                    {"huge-allocation", hugeAllocation},
                    {"out-of-memory", outOfMemory},
                    {"many-allocations", manyAllocations},
                    {"several-gpus", severalGpus},
                    {"peer-access", peerAccess}});
}
