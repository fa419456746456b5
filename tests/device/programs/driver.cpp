// Uses only CUDA's driver API, which it opens late and privately. Its kernels are in the file beside it.
// Each scenario checks its own results, and prints nothing that varies between runs.

#include <cuda.h>
#include <cudaProfiler.h>
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <vector>

#include "tests/device/programs/kernels.h"
#include "tests/support/scenario.h"

// cuda.h renames many functions to their newest versions, so the name must be expanded before it is quoted.
#define QUOTED(name) #name
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(find(QUOTED(name)))
#define CALL(name, ...) check(DRIVER(name)(__VA_ARGS__), #name)

namespace {

constexpr const char* kAddOne = "_Z6addOnePii";
constexpr const char* kAdders[] = {kAddOne, "_Z8addTwicePii", "_Z9addThricePii"};
constexpr const char* kMark = "_Z4marki";
constexpr const char* kWaitForFlag = "_Z11waitForFlagPVKiPi";

std::string moduleFile;
CUcontext context = nullptr;
CUmodule module = nullptr;

void* find(const char* name) {
    static void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    void* function = library ? dlsym(library, name) : nullptr;
    check(function ? 0 : 1, name);
    return function;
}

void start() {
    CALL(cuInit, 0);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxSetCurrent, context);
    CALL(cuModuleLoad, &module, moduleFile.c_str());
}

CUfunction kernel(const char* name) {
    CUfunction function = nullptr;
    CALL(cuModuleGetFunction, &function, module, name);
    return function;
}

template <class... Arguments>
void launch(CUfunction function, CUstream stream, Arguments... arguments) {
    void* values[] = {&arguments...};
    CALL(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, stream, values, nullptr);
}

template <class T>
CUdeviceptr onDevice(const std::vector<T>& values) {
    CUdeviceptr memory = 0;
    CALL(cuMemAlloc, &memory, values.size() * sizeof(T));
    CALL(cuMemcpyHtoD, memory, values.data(), values.size() * sizeof(T));
    return memory;
}

int fetch(CUdeviceptr address) {
    int value = 0;
    CALL(cuCtxSynchronize);
    CALL(cuMemcpyDtoH, &value, address, sizeof value);
    return value;
}

CUstream newStream() {
    CUstream stream = nullptr;
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

void markAndWait(int count) {
    CUfunction mark = kernel(kMark);
    for (int i = 0; i < count; ++i) launch(mark, nullptr, i);
    CALL(cuCtxSynchronize);
}

volatile int* newFlag() {
    void* flag = nullptr;
    CALL(cuMemHostAlloc, &flag, sizeof(int), CU_MEMHOSTALLOC_DEVICEMAP);
    return &(*static_cast<int*>(flag) = 0);
}

/// The second launch passes its arguments as one buffer.
void basics() {
    start();
    CUdeviceptr total = onDevice<int>({7, 7});
    CALL(cuMemsetD32, total, 0, 2);
    launch(kernel(kAddOne), nullptr, total + 4, 5);
    struct [[gnu::packed]] {
        CUdeviceptr total;
        int step;
    } buffer{total + 4, 10};
    std::size_t size = sizeof buffer;
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    CALL(cuLaunchKernel, kernel(kAdders[1]), 1, 1, 1, 1, 1, 1, 64, nullptr, nullptr, extra);
    report("total", fetch(total + 4));
    report("refused",
           DRIVER(cuLaunchKernel)(kernel(kAddOne), 1, 1, 1, 5000, 1, 1, 0, nullptr, nullptr, extra));
    CALL(cuMemFree, total);
}

void graph() {
    start();
    const CUdeviceptr total = onDevice<int>({0});
    const CUfunction adders[] = {kernel(kAdders[0]), kernel(kAdders[1]), kernel(kAdders[2])};
    CUstream stream = newStream();
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    CALL(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    for (int i = 0; i < 100; ++i) launch(adders[i % 3], stream, total, i);
    CALL(cuStreamEndCapture, stream, &graph);
    CALL(cuGraphInstantiate, &executable, graph, 0);
    CALL(cuGraphLaunch, executable, stream);
    report("total", fetch(total));
}

/// The first kernel reaches memory through a struct and variables, and the second through a list.
void reach() {
    start();
    CUdeviceptr factors = 0;
    CALL(cuModuleGetGlobal, &factors, nullptr, module, "factors");
    const int values[] = {2, 3, 4, 5};
    CALL(cuMemcpyHtoD, factors, values, sizeof values);
    const CUdeviceptr input = onDevice<int>({1, 2, 3, 4});
    const CUdeviceptr output = onDevice<int>({0, 0, 0, 0, 0});
    onDevice<int>({-1});
    launch(kernel("_Z10scaleViews5Views"), newStream(),
           Views{4, reinterpret_cast<int*>(input), reinterpret_cast<int*>(output + 4)});
    report("last", fetch(output + 16));

    const CUdeviceptr tail = onDevice<Link>({{nullptr, 30}});
    const CUdeviceptr head = onDevice<Link>({{reinterpret_cast<Link*>(tail), 12}});
    launch(kernel("_Z8sumLinksPK4LinkPi"), nullptr, head, output);
    report("sum", fetch(output));
}

/// Three pieces of memory are mapped side by side, and the last may not be accessed.
void mappings() {
    start();
    constexpr std::size_t kPiece = 2U << 20;
    const CUmemLocation device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
    const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device};
    const CUmemAccessDesc access{device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr range = 0;
    CALL(cuMemAddressReserve, &range, 3 * kPiece, 0, 0, 0);
    for (const CUdeviceptr address : {range, range + kPiece, range + 2 * kPiece}) {
        CUmemGenericAllocationHandle piece = 0;
        CALL(cuMemCreate, &piece, kPiece, &properties, 0);
        CALL(cuMemMap, address, kPiece, 0, piece, 0);
        if (address == range) CALL(cuMemRelease, piece);
    }
    CALL(cuMemSetAccess, range, 2 * kPiece, &access, 1);
    CALL(cuMemsetD32, range + kPiece, 1, 8);
    launch(kernel("store"), nullptr, range + kPiece + 8, 3);
    report("value", fetch(range + kPiece + 8));
    CALL(cuMemUnmap, range, 3 * kPiece);
}

/// Each context has a copy of the module, and memory of its own.
void twoContexts() {
    start();
    const CUdeviceptr total = onDevice<int>({1});
    CUfunction addOne = kernel(kAddOne);
    CUcontext second = nullptr;
    CUctxCreateParams parameters{};
    CALL(cuCtxCreate, &second, &parameters, 0, 0);
    CALL(cuModuleLoad, &module, moduleFile.c_str());
    const CUdeviceptr other = onDevice<int>({20, 0});
    launch(kernel(kAddOne), nullptr, other, 2);
    CUcontext current = nullptr;
    CALL(cuCtxGetCurrent, &current);
    REQUIRE(current == second);
    report("other", fetch(other));
    CALL(cuCtxDestroy, second);
    CALL(cuCtxSetCurrent, context);
    launch(addOne, nullptr, total, 3);
    report("total", fetch(total));
}

void waitForHost() {
    start();
    const CUdeviceptr seen = onDevice<int>({0});
    volatile int* flag = newFlag();
    CUfunction addOne = kernel(kAddOne);
    launch(kernel(kWaitForFlag), nullptr, flag, seen);
    launch(addOne, nullptr, seen, 1);
    *flag = 41;
    report("seen", fetch(seen));
}

/// The process ends while it waits for a kernel that waits for it.
void neverReturn() {
    start();
    volatile int* flag = newFlag();
    const CUdeviceptr seen = onDevice<int>({0});
    CUfunction waitForFlag = kernel(kWaitForFlag);
    launch(kernel(kMark), nullptr, 0);
    launch(waitForFlag, nullptr, flag, seen);
    alarm(2);
    CALL(cuCtxSynchronize);
}

void profilerCalls() {
    start();
    const CUdeviceptr total = onDevice<int>({0});
    launch(kernel(kAddOne), nullptr, total, 1);
    CALL(cuProfilerStart);
    launch(kernel(kAddOne), nullptr, total, 2);
    CALL(cuProfilerStop);
    launch(kernel(kAddOne), nullptr, total, 3);
    report("total", fetch(total));
}

/// So many launches go unrecorded that CUPTI is told to stop timing them.
void longPause() {
    start();
    launch(kernel(kMark), nullptr, 0);
    CALL(cuProfilerStop);
    markAndWait(1000);
    CALL(cuProfilerStart);
    launch(kernel(kMark), nullptr, 1);
}

/// Before the second and the third 600 launches, it runs the parameter in a shell until that succeeds.
void threeSteps() {
    start();
    CUfunction mark = kernel(kMark);
    for (int step = 0; step < 3; ++step) {
        const std::string command = "STEP=" + std::to_string(step) + "; " + parameter;
        // NOLINTNEXTLINE(bugprone-command-processor): the test gives a shell command.
        while (step > 0 && std::system(command.c_str()) != 0) usleep(50'000);
        for (int i = 0; i < 600; ++i) launch(mark, nullptr, 600 * step + i);
    }
    CALL(cuCtxSynchronize);
}

void askTrivially() {
    start();
    CALL(cuStreamIsCapturing, nullptr, std::vector<CUstreamCaptureStatus>(1).data());
}

/// Becomes CUPTI's client, "first" or after three launches, and counts the two launches that follow.
void profileItself() {
    static int seen = 0;
    const auto subscribe = [] {
        void* cupti = dlopen("libcupti.so.12", RTLD_NOW);
        REQUIRE(cupti);
        const auto count = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void* call) {
            seen += static_cast<const CUpti_CallbackData*>(call)->callbackSite == CUPTI_API_ENTER ? 1 : 0;
        };
        CUpti_SubscriberHandle client = nullptr;
        CHECK(reinterpret_cast<decltype(&cuptiSubscribe)>(dlsym(cupti, "cuptiSubscribe"))(&client, count,
                                                                                          nullptr));
        reinterpret_cast<decltype(&cuptiEnableCallback)>(dlsym(cupti, "cuptiEnableCallback"))(
            1, client, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
    };
    const bool first = std::string_view(parameter) == "first";
    if (first) subscribe();
    start();
    if (!first) {
        markAndWait(3);
        subscribe();
    }
    markAndWait(2);
    report("seen", seen);
}

void die() {
    start();
    markAndWait(50);
    if (const int signal = std::stoi(parameter)) std::raise(signal);
    _exit(3);
}

void forkWorkers() {
    start();
    markAndWait(2);
    for (int i = 0; i < 5; ++i) {
        const bool exits = i == 4;
        const pid_t worker = fork();
        if (worker == 0 && exits) std::exit(0);
        if (worker == 0) pause();
        if (!exits) kill(worker, SIGTERM);
        int status = 0;
        waitpid(worker, &status, 0);
        REQUIRE(status == (exits ? 0 : SIGTERM));
    }
    markAndWait(3);
}

/// Children that are forked before the driver starts may use it.
void forkFirst() {
    const pid_t child = fork();
    start();
    markAndWait(child == 0 ? 2 : 3);
    if (child != 0) waitpid(child, nullptr, 0);
}

void named() {
    start();
    const int index = std::stoi(parameter);
    launch(kernel(index < 3 ? kAdders[index] : "store"), nullptr, onDevice<int>({0}), 1);
    CALL(cuCtxSynchronize);
}

/// Thread N launches 1000 + N kernels with the value N.
void threads() {
    start();
    CUfunction mark = kernel(kMark);
    std::vector<std::jthread> all;
    all.reserve(8);
    for (int n = 0; n < 8; ++n) {
        all.emplace_back([mark, n] {
            pthread_setname_np(pthread_self(), ("worker " + std::to_string(n)).c_str());
            CALL(cuCtxSetCurrent, context);
            CUstream stream = newStream();
            for (int i = 0; i < 1000 + n; ++i) launch(mark, stream, n);
            CALL(cuStreamSynchronize, stream);
        });
    }
}

/// Long runs of one kernel, with another kernel between them and a refused launch after them.
void longRuns() {
    start();
    CUdeviceptr total = onDevice<int>({0});
    CUfunction mark = kernel(kMark);
    for (int i = 0; i < 4000; ++i) {
        if (i == 2000) launch(kernel(kAddOne), nullptr, total, 5);
        launch(mark, nullptr, i);
    }
    void* values[] = {&total};
    report("refused", DRIVER(cuLaunchKernel)(mark, 1, 1, 1, 4096, 1, 1, 0, nullptr, values, nullptr));
    report("total", fetch(total));
}

}  // namespace

int main(int argc, char** argv) {
    moduleFile = std::string(argv[0]) + ".fatbin";
    return runScenario(argc, argv,
                       {{"basics", basics},
                        {"graph", graph},
                        {"reach", reach},
                        {"mappings", mappings},
                        {"two-contexts", twoContexts},
                        {"wait-for-host", waitForHost},
                        {"never-return", neverReturn},
                        {"profiler-calls", profilerCalls},
                        {"long-pause", longPause},
                        {"long-runs", longRuns},
                        {"three-steps", threeSteps},
                        {"ask-trivially", askTrivially},
                        {"profile-itself", profileItself},
                        {"die", die},
                        {"fork-workers", forkWorkers},
                        {"fork-first", forkFirst},
                        {"named", named},
                        {"threads", threads}});
}
