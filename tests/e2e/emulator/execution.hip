// Each way of running a kernel and of ordering work, checked by the program itself.

#include <dirent.h>
#include <dlfcn.h>
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <string>
#include <thread>

#include "tests/e2e/emulator/cases.h"

// It needs the declarations above.
#include <hip/hip_cooperative_groups.h>

/// Appends a decimal digit, so that the result spells the order in which launches ran.
__global__ void append(int* number, int digit) {
    *number = *number * 10 + digit;
}

__global__ void increment(int* number) {
    atomicAdd(number, 1);
}

__global__ void waitForFlag(int* flag) {
    while (atomicAdd_system(flag, 0) == 0) __builtin_amdgcn_s_sleep(10);
}

__global__ void raiseFlag(int* flag) {
    atomicExch_system(flag, 1);
}

__global__ void rotateAcrossGroups(int* values, int* rotated) {
    const int count = gridDim.x * blockDim.x;
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = i;
    cooperative_groups::this_grid().sync();
    rotated[(i + count - 100) % count] = values[(i + count - 100) % count] + values[count - 1];
}

__global__ void countAcrossGpus(int* counts) {
    const auto grids = cooperative_groups::this_multi_grid();
    atomicAdd_system(&counts[0], 1);
    grids.sync();
    atomicAdd_system(&counts[1], counts[0]);
}

__global__ void greet(const char* name) {
    if (threadIdx.x == 66) printf("%s %d %.2f\n", name, static_cast<int>(threadIdx.x), 2.5);
}

__global__ void chatter() {
    printf("item %d\n", static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x));
}

namespace {

using namespace std::chrono_literals;

hipStream_t makeStream() {
    hipStream_t stream;
    HIP(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

hipEvent_t makeEvent() {
    hipEvent_t event;
    HIP(hipEventCreate(&event));
    return event;
}

int* pinnedZero() {
    int* number = nullptr;
    HIP(hipHostMalloc(&number, sizeof *number, hipHostMallocCoherent));
    *number = 0;
    return number;
}

void raiseFromHost(int* flag) {
    __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
}

void listGpus() {
    int count = 0;
    if (hipGetDeviceCount(&count) == hipErrorNoDevice) return;
    for (int gpu = 0; gpu < count; ++gpu) {
        char address[32] = {};
        hipUUID uuid{};
        HIP(hipDeviceGetPCIBusId(address, sizeof address, gpu));
        HIP(hipDeviceGetUuid(&uuid, gpu));
        std::printf("%s %.16s\n", address, uuid.bytes);
    }
}

void properties() {
    int count = 0;
    HIP(hipGetDeviceCount(&count));
    REQUIRE(count == 1);
    hipDeviceProp_t device;
    HIP(hipGetDeviceProperties(&device, 0));
    REQUIRE(std::string(device.name) == "Lanescope emulated gfx90a");
    REQUIRE(std::string(device.gcnArchName) == "gfx90a:sramecc+:xnack-");
    REQUIRE(device.warpSize == 64 && device.sharedMemPerBlock == 65536);
    REQUIRE(device.isLargeBar == 0 && device.cooperativeLaunch == 1);
}

void asynchronous() {
    int* flag = pinnedZero();
    int* number = pinnedZero();
    hipStream_t stream = makeStream();
    hipEvent_t start = makeEvent();
    hipEvent_t stop = makeEvent();
    HIP(hipEventRecord(start, stream));
    HIP(hipEventSynchronize(start));
    waitForFlag<<<1, 1, 0, stream>>>(flag);
    append<<<1, 1, 0, stream>>>(number, 7);
    HIP(hipEventRecord(stop, stream));

    std::this_thread::sleep_for(50ms);
    REQUIRE(hipStreamQuery(stream) == hipErrorNotReady && hipEventQuery(stop) == hipErrorNotReady);
    REQUIRE(*number == 0);
    raiseFromHost(flag);
    HIP(hipEventSynchronize(stop));
    REQUIRE(*number == 7);
    float milliseconds = 0;
    HIP(hipEventElapsedTime(&milliseconds, start, stop));
    REQUIRE(milliseconds >= 50 && milliseconds < 600'000);
}

void concurrentStreams() {
    int* flag = pinnedZero();
    hipStream_t first = makeStream();
    hipStream_t second = makeStream();
    waitForFlag<<<1, 1, 0, first>>>(flag);
    raiseFlag<<<1, 1, 0, second>>>(flag);
    HIP(hipDeviceSynchronize());
    REQUIRE(*flag == 1);
}

void eventsAndCallbacks() {
    int* flag = pinnedZero();
    int* number = pinnedZero();
    hipStream_t first = makeStream();
    hipStream_t second = makeStream();
    hipEvent_t event = makeEvent();
    waitForFlag<<<1, 1, 0, first>>>(flag);
    append<<<1, 1, 0, first>>>(number, 1);
    HIP(hipEventRecord(event, first));
    HIP(hipStreamWaitEvent(second, event, 0));
    append<<<1, 1, 0, second>>>(number, 2);
    const auto appendOnHost = [](hipStream_t, hipError_t, void* data) {
        int& value = *static_cast<int*>(data);
        value = value * 10 + 3;
    };
    HIP(hipStreamAddCallback(second, appendOnHost, number, 0));
    append<<<1, 1, 0, second>>>(number, 4);
    raiseFromHost(flag);
    HIP(hipStreamSynchronize(second));
    REQUIRE(*number == 1234);
}

void waitValue() {
    std::uint64_t* signal = nullptr;
    HIP(hipExtMallocWithFlags(reinterpret_cast<void**>(&signal), sizeof *signal, hipMallocSignalMemory));
    *signal = 0;
    int* number = pinnedZero();
    hipStream_t first = makeStream();
    hipStream_t second = makeStream();
    HIP(hipStreamWaitValue64(first, signal, 9, hipStreamWaitValueEq, ~0ULL));
    append<<<1, 1, 0, first>>>(number, 2);
    append<<<1, 1, 0, second>>>(number, 1);
    HIP(hipStreamWriteValue64(second, signal, 9, 0));
    HIP(hipStreamSynchronize(first));
    REQUIRE(*number == 12);
}

// More launches than a queue has slots, from more streams than there are queues.
void manyThreads() {
    int* number = upload<int>({0});
    std::vector<std::thread> threads;
    for (int i = 0; i < 6; ++i) {
        threads.emplace_back([number] {
            hipStream_t stream = makeStream();
            for (int launch = 0; launch < 17'000; ++launch) increment<<<1, 1, 0, stream>>>(number);
            HIP(hipStreamSynchronize(stream));
            HIP(hipStreamDestroy(stream));
        });
    }
    for (std::thread& thread : threads) thread.join();
    REQUIRE(download(number, 1)[0] == 6 * 17'000);
}

void graph() {
    int* number = deviceArray<int>(1);
    int* result = pinnedZero();
    hipStream_t stream = makeStream();
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    HIP(hipMemsetAsync(number, 0, sizeof(int), stream));
    for (int digit = 1; digit <= 3; ++digit) append<<<1, 1, 0, stream>>>(number, digit);
    HIP(hipMemcpyAsync(result, number, sizeof(int), hipMemcpyDeviceToHost, stream));
    hipGraph_t captured;
    HIP(hipStreamEndCapture(stream, &captured));
    hipGraphExec_t executable;
    HIP(hipGraphInstantiate(&executable, captured, nullptr, nullptr, 0));
    for (int round = 0; round < 3; ++round) {
        *result = 0;
        HIP(hipGraphLaunch(executable, stream));
        HIP(hipStreamSynchronize(stream));
        REQUIRE(*result == 123);
    }
}

void cooperative() {
    constexpr int kCount = 8 * 128;
    int* values = deviceArray<int>(kCount);
    int* rotated = deviceArray<int>(kCount);
    void* arguments[] = {&values, &rotated};
    HIP(hipLaunchCooperativeKernel(reinterpret_cast<void*>(rotateAcrossGroups), 8, 128, arguments, 0,
                                   nullptr));
    REQUIRE(download(rotated, kCount) == sequence(kCount, kCount - 1));
}

void cooperativeAcrossGpus() {
    int* counts = nullptr;
    HIP(hipHostMalloc(&counts, 2 * sizeof(int), hipHostMallocCoherent | hipHostMallocPortable));
    counts[0] = counts[1] = 0;
    void* arguments[] = {&counts};
    hipLaunchParams launches[2];
    for (int gpu = 0; gpu < 2; ++gpu) {
        HIP(hipSetDevice(gpu));
        launches[gpu] = {reinterpret_cast<void*>(countAcrossGpus), 2, 128, arguments, 0, makeStream()};
    }
    HIP(hipLaunchCooperativeKernelMultiDevice(launches, 2, 0));
    for (const hipLaunchParams& launch : launches) HIP(hipStreamSynchronize(launch.stream));
    REQUIRE(counts[1] == 512 * 512);
}

void requireModuleFills(hipModule_t module) {
    hipFunction_t function;
    HIP(hipModuleGetFunction(&function, module, "fill"));
    int* values = deviceArray<int>(70);
    void* arguments[] = {&values};
    HIP(hipModuleLaunchKernel(function, 1, 1, 1, 70, 1, 1, 0, nullptr, arguments, nullptr));
    REQUIRE(download(values, 70) == sequence(70, 42));
    HIP(hipModuleUnload(module));
}

void module() {
    for (int round = 0; round < 3; ++round) {
        hipModule_t loaded;
        HIP(hipModuleLoad(&loaded, caseArgument));
        requireModuleFills(loaded);
    }
}

/// From ROCm 6 on, hiprtc is a library of its own, beside the runtime.
void* findHiprtc(const char* name) {
    if (void* function = dlsym(RTLD_DEFAULT, name)) return function;
    Dl_info runtime{};
    dladdr(dlsym(RTLD_DEFAULT, "hipInit"), &runtime);
    const std::string path = runtime.dli_fname;
    void* library = dlopen((path.substr(0, path.rfind('/')) + "/libhiprtc.so").c_str(), RTLD_NOW);
    REQUIRE(library != nullptr);
    return dlsym(library, name);
}

#define HIPRTC(function, ...) \
    REQUIRE(reinterpret_cast<decltype(&function)>(findHiprtc(#function))(__VA_ARGS__) == HIPRTC_SUCCESS)

void runtimeCompilation() {
    const char* source =
        R"(extern "C" __global__ void fill(int* out) { out[threadIdx.x] = 42 + threadIdx.x; })";
    hiprtcProgram program;
    HIPRTC(hiprtcCreateProgram, &program, source, "fill.hip", 0, nullptr, nullptr);
    HIPRTC(hiprtcCompileProgram, program, 0, nullptr);
    std::size_t size = 0;
    HIPRTC(hiprtcGetCodeSize, program, &size);
    std::vector<char> code(size);
    HIPRTC(hiprtcGetCode, program, code.data());
    hipModule_t loaded;
    HIP(hipModuleLoadData(&loaded, code.data()));
    requireModuleFills(loaded);
}

void print() {
    greet<<<1, 69>>>(upload<char>({'l', 'a', 'n', 'e', '\0'}));
    HIP(hipDeviceSynchronize());
}

void printMuch() {
    chatter<<<10, 100>>>();
    HIP(hipDeviceSynchronize());
}

// Each queue has a print buffer of its own. HIP destroys the queues before it stops listening to them.
void printFromStreams() {
    hipStream_t streams[8];
    for (int i = 0; i < 8; ++i) {
        HIP(hipSetDevice(i % 2));
        streams[i] = makeStream();
    }
    for (int i = 0; i < 16; ++i) {
        HIP(hipSetDevice(i % 2));
        chatter<<<1, 1, 0, streams[i % 8]>>>();
        HIP(hipStreamSynchronize(streams[i % 8]));
    }
}

void forkChildren() {
    int* number = upload<int>({0});
    for (int digit = 1; digit <= 3; ++digit) {
        append<<<1, 1>>>(number, digit);
        const pid_t child = fork();
        if (child == 0) std::exit(7);
        int status = 0;
        REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7);
    }
    REQUIRE(download(number, 1)[0] == 123);
}

void launchInChild() {
    int* number = upload<int>({0});
    increment<<<1, 1>>>(number);
    HIP(hipDeviceSynchronize());
    const pid_t child = fork();
    if (child == 0) {
        increment<<<1, 1>>>(number);
        _exit(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
}

void exitWhileBusy() {
    int* number = upload<int>({0});
    for (int launch = 0; launch < 20; ++launch) increment<<<200, 256>>>(number);
}

/// Each of the emulator's threads, with the number of times that it has left the processor.
std::string emulatorThreads() {
    std::string listing;
    DIR* tasks = opendir("/proc/self/task");
    while (const dirent* task = readdir(tasks)) {
        std::ifstream status(std::string("/proc/self/task/") + task->d_name + "/status");
        std::string line;
        std::getline(status, line);
        if (line.rfind("Name:\tgpu-", 0) != 0 && line.rfind("Name:\tlanescope-", 0) != 0) continue;
        while (std::getline(status, line)) {
            if (line.find("State") == 0 || line.find("ctxt_switches") != std::string::npos) listing += line;
        }
    }
    closedir(tasks);
    return listing;
}

void idle() {
    int* number = upload<int>({0});
    increment<<<8, 64>>>(number);
    REQUIRE(download(number, 1)[0] == 512);
    for (int attempt = 0; attempt < 100; ++attempt) {
        const std::string before = emulatorThreads();
        std::this_thread::sleep_for(200ms);
        REQUIRE(!before.empty());
        if (emulatorThreads() == before && before.find("running") == std::string::npos) return;
    }
    require(false, "the emulator's threads never came to rest", __LINE__);
}

void shareBetweenProcesses() {
    hipIpcMemHandle_t handle;
    REQUIRE(hipIpcGetMemHandle(&handle, deviceArray<int>(1)) != hipSuccess);
}

void makeTexture() {
    const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    hipArray_t array;
    REQUIRE(hipMallocArray(&array, &format, 16, 16) != hipSuccess);
}

}  // namespace

int main(int argc, char** argv) {
    return runCase(argc, argv,
                   {{"properties", properties},
                    {"list-gpus", listGpus},
                    {"asynchronous", asynchronous},
                    {"concurrent-streams", concurrentStreams},
                    {"events-and-callbacks", eventsAndCallbacks},
                    {"wait-value", waitValue},
                    {"many-threads", manyThreads},
                    {"graph", graph},
                    {"cooperative", cooperative},
                    {"cooperative-across-gpus", cooperativeAcrossGpus},
                    {"module", module},
                    {"hiprtc", runtimeCompilation},
                    {"print", print},
                    {"print-much", printMuch},
                    {"print-from-streams", printFromStreams},
                    {"fork", forkChildren},
                    {"exit-while-busy", exitWhileBusy},
                    {"idle", idle},
                    {"launch-in-child", launchInChild},
                    {"texture", makeTexture},
                    {"ipc", shareBetweenProcesses}});
}
