// Chooses devices, switches recording, and allocates in every way.

#include <csignal>
#include <thread>
#include <vector>

#include "tests/e2e/markers/roctx.h"
#include "tests/e2e/recorder/programs/scenario.h"

__global__ void put(int value, int* out) {
    *out = value;
}

__global__ void await(volatile int* flag) {
    while (*flag == 0) {
    }
}

#define ROCTX(function) reinterpret_cast<decltype(function)*>(dlsym(dlopen(parameter, RTLD_NOW), #function))

namespace {

hipStream_t newStream() {
    hipStream_t stream = nullptr;
    CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

/// Each device but the last launches a kernel with its PCI bus's number, on a stream that it made earlier.
void devices() {
    int count = 0;
    CHECK(hipGetDeviceCount(&count));
    std::vector<std::pair<hipStream_t, int*>> used;
    for (int device = 0; device < count - 1; ++device) {
        CHECK(hipSetDevice(device));
        used.emplace_back(newStream(), deviceArray<int>(1));
    }
    for (int device = 0; device < count - 1; ++device) {
        int bus = 0;
        CHECK(hipDeviceGetAttribute(&bus, hipDeviceAttributePciBusId, device));
        put<<<1, 1, 0, used[device].first>>>(bus, used[device].second);
        CHECK(hipStreamSynchronize(used[device].first));
    }
    CHECK(hipMemcpyPeerAsync(used[1].second, 1, used[0].second, 0, sizeof(int), used[1].first));
    CHECK(hipStreamSynchronize(used[1].first));
    int version = 0;
    CHECK(hipRuntimeGetVersion(&version));
    report("patch", version % 100'000);
}

void workUnseen(int* out, hipStream_t stream) {
    int value = 0;
    put<<<1, 1, 0, stream>>>(-1, out);
    CHECK(hipMemsetAsync(out, 0, sizeof value, stream));
    CHECK(hipMemcpyAsync(&value, out, sizeof value, hipMemcpyDeviceToHost, stream));
}

/// A kernel launched while on ends while off, and one launched while off ends while on.
void profiler() {
    volatile int* flags = nullptr;
    CHECK(hipHostMalloc(const_cast<int**>(&flags), 2 * sizeof(int)));
    flags[0] = flags[1] = 0;
    const hipStream_t stream = newStream();
    await<<<1, 1>>>(flags);
    report("stop", hipProfilerStop());
    report("error", hipGetLastError());

    int* out = deviceArray<int>(1);
    flags[0] = 1;
    workUnseen(out, stream);
    CHECK(hipDeviceSynchronize());
    CHECK(hipFree(deviceArray<int>(2)));
    workUnseen(out, stream);
    await<<<1, 1, 0, stream>>>(flags + 1);

    report("start", hipProfilerStart());
    flags[1] = 1;
    put<<<1, 1, 0, stream>>>(7, out);
    CHECK(hipDeviceSynchronize());
}

/// Step N launches the value N inside a range, on a stream that it names.
void steps() {
    int* out = deviceArray<int>(1);
    const hipStream_t stream = newStream();
    ROCTX(roctxNameHipStream)("compute", stream);
    ROCTX(roctxNameHipDevice)("left card", 0);
    for (int step = 0; step < 3; ++step) {
        workUnseen(out, stream);
        ROCTX(roctxRangePushA)("step");
        put<<<1, 1, 0, stream>>>(step, out);
        ROCTX(roctxRangePop)();
    }
    CHECK(hipStreamSynchronize(stream));
}

/// Dies straight after it has waited for one stream, while another is busy for good.
void killedAfterStream() {
    int* flag = nullptr;
    CHECK(hipHostMalloc(&flag, sizeof(int)));
    *flag = 0;
    await<<<1, 1, 0, newStream()>>>(flag);
    int* out = deviceArray<int>(1);
    const hipStream_t stream = newStream();
    for (int i = 0; i < 500; ++i) put<<<1, 1, 0, stream>>>(i, out);
    CHECK(hipStreamSynchronize(stream));
    std::raise(SIGKILL);
}

void hostCallback() {
    int* number = nullptr;
    CHECK(hipHostMalloc(&number, sizeof(int)));
    const hipStream_t stream = newStream();
    const hipStreamCallback_t print = [](hipStream_t, hipError_t, void* data) {
        report("seen", *static_cast<int*>(data));
    };
    put<<<1, 1, 0, stream>>>(5, number);
    CHECK(hipStreamAddCallback(stream, print, number, 0));
    put<<<1, 1, 0, stream>>>(6, number);
    CHECK(hipStreamSynchronize(stream));
}

void loadLibrary() {
    REQUIRE(dlopen(parameter, RTLD_NOW));
}

void launchConfigured(int value) {
    static int* out = deviceArray<int>(1);
    CHECK(hipConfigureCall(dim3(1), dim3(1)));
    CHECK(hipSetupArgument(&value, sizeof value, 0));
    CHECK(hipSetupArgument(&out, sizeof out, 8));
    CHECK(hipLaunchByPtr(reinterpret_cast<const void*>(put)));
    CHECK(hipDeviceSynchronize());
}

/// The second launch comes after the recorder's variables of the thread would have been destroyed.
void launchWhileEnding() {
    std::thread([] {
        struct Last {
            ~Last() { launchConfigured(2); }
        };
        // The runtime's own variables come first, and so go later.
        put<<<1, 1>>>(0, deviceArray<int>(1));
        thread_local Last last;
        launchConfigured(1);
    }).join();
}

/// The sizes tell the allocations apart. Those from 2000 on are left to the reset.
void allocators() {
    const hipStream_t stream = newStream();
    void* memory = nullptr;
    CHECK(hipExtMallocWithFlags(&memory, 1001, hipDeviceMallocFinegrained));
    CHECK(hipFree(memory));
    CHECK(hipHostMalloc(&memory, 1002));
    CHECK(hipHostFree(memory));
    CHECK(hipMallocManaged(&memory, 1003));
    CHECK(hipFree(memory));
    hipMemPool_t pool = nullptr;
    CHECK(hipDeviceGetDefaultMemPool(&pool, 0));

    CHECK(hipSetDevice(1));
    CHECK(hipMallocAsync(&memory, 1004, stream));
    CHECK(hipFreeAsync(memory, stream));
    CHECK(hipMallocFromPoolAsync(&memory, 1005, pool, stream));
    CHECK(hipFreeAsync(memory, stream));
    CHECK(hipStreamSynchronize(stream));
    CHECK(hipMalloc(&memory, 2000));
    CHECK(hipSetDevice(0));
    CHECK(hipMalloc(&memory, 2001));
    CHECK(hipSetDevice(1));
    CHECK(hipDeviceReset());
}

void arrays() {
    const hipChannelFormatDesc format{8, 8, 0, 0, hipChannelFormatKindUnsigned};
    hipArray_t array = nullptr;
    CHECK(hipMallocArray(&array, &format, 10, 0, 0));
    CHECK(hipFreeArray(array));
    CHECK(hipMalloc3DArray(&array, &format, {2, 3, 4}, 0));
    const HIP_ARRAY_DESCRIPTOR plane{5, 3, HIP_AD_FORMAT_FLOAT, 2};
    CHECK(hipArrayCreate(&array, &plane));
    CHECK(hipArrayDestroy(array));
    const HIP_ARRAY3D_DESCRIPTOR volume{5, 3, 2, HIP_AD_FORMAT_HALF, 1, 0};
    CHECK(hipArray3DCreate(&array, &volume));
    hipMipmappedArray_t levels = nullptr;
    CHECK(hipMallocMipmappedArray(&levels, &format, {8, 4, 3}, 9, hipArrayLayered));
}

/// The handle goes first, and the memory only with its mapping.
void physicalMemory() {
    constexpr std::size_t kSize = 2 << 20;
    // As ROCm 6 lays hipMemAllocationProp out.
    const int properties[8] = {hipMemAllocationTypePinned, 0, hipMemLocationTypeDevice};
    hipMemGenericAllocationHandle_t handle{};
    void* address = nullptr;
    CHECK(hipMemCreate(&handle, kSize, reinterpret_cast<const hipMemAllocationProp*>(properties), 0));
    CHECK(hipMemAddressReserve(&address, kSize, 0, nullptr, 0));
    CHECK(hipMemMap(address, kSize, 0, handle, 0));
    CHECK(hipMemRelease(handle));
    CHECK(hipMemUnmap(address, kSize));
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"devices", devices},
                        {"profiler", profiler},
                        {"steps", steps},
                        {"killed-after-stream", killedAfterStream},
                        {"host-callback", hostCallback},
                        {"load-library", loadLibrary},
                        {"launch-while-ending", launchWhileEnding},
                        {"allocators", allocators},
                        {"arrays", arrays},
                        {"physical-memory", physicalMemory}});
}
