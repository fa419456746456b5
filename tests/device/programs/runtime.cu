// Uses CUDA's runtime API. Each scenario checks its own results, and prints nothing that varies between runs.

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <vector>

#include "tests/device/programs/kernels.h"
#include "tests/support/scenario.h"

namespace {

template <class T>
T* onDevice(const std::vector<T>& values) {
    T* memory = nullptr;
    CHECK(cudaMalloc(&memory, values.size() * sizeof(T)));
    CHECK(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
}

template <class T>
T fetch(const T* address) {
    T value;
    CHECK(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

cudaStream_t newStream() {
    cudaStream_t stream = nullptr;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

template <class Work>
cudaGraph_t capture(cudaStream_t stream, Work work) {
    cudaGraph_t graph = nullptr;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
    cudaGraphExec_t executable = nullptr;
    CHECK(cudaGraphInstantiate(&executable, graph));
    return executable;
}

void markAndWait(int first, int count) {
    for (int i = 0; i < count; ++i) mark<<<1, 1>>>(first + i);
    CHECK(cudaDeviceSynchronize());
}

void runSaxpy() {
    constexpr int kCount = 1000;
    float* x = onDevice(std::vector(kCount, 2.0F));
    float* y = nullptr;
    CHECK(cudaMalloc(&y, kCount * sizeof(float)));
    CHECK(cudaMemset(y, 0, kCount * sizeof(float)));
    saxpy<<<4, 256, 128>>>(kCount, 2.5F, x, y);
    CHECK(cudaGetLastError());
    report("y", static_cast<int>(fetch(y + kCount - 1)));
    CHECK(cudaFree(x));
    CHECK(cudaFree(y));
}

void arguments() {
    float* data = onDevice(std::vector(16, 0.0F));
    const Shape shape{{-3}, Mode::Fast, 5, -7, {0.5F, 1.5F}, data + 4};
    kinds<<<1, 1>>>('A', true, -2, ~0ULL, 0.25, {1, 2, 3}, shape, nullptr);
    REQUIRE(fetch(data + 4) == 72.75F);
    store<<<1, 1>>>(addressOfRuns(), 9);
    REQUIRE(fetch(addressOfRuns()) == 9);
    gridConstant<<<1, 1>>>(1, {2, nullptr, addressOfRuns()}, 3);
    REQUIRE(fetch(addressOfRuns()) == 4);
}

void otherLaunches() {
    int* total = onDevice<int>({0});
    cudaLaunchConfig_t configuration{.gridDim = 1, .blockDim = 1, .stream = cudaStreamPerThread};
    CHECK(cudaLaunchKernelEx(&configuration, addOne, total, 1));
    int step = 10;
    void* values[] = {&total, &step};
    CHECK(cudaLaunchCooperativeKernel(addTwice, 1, 1, values, 0, cudaStreamPerThread));
    CHECK(cudaDeviceSynchronize());
    report("total", fetch(total));
}

/// Launches a graph of 100 kernels of three names; again after an update of all; again after one of the
/// first.
void graph() {
    int* total = onDevice<int>({0});
    cudaStream_t stream = newStream();
    const auto withStep = [&](int first) {
        void (*const kernels[])(int*, int) = {addOne, addTwice, addThrice};
        return capture(stream, [&] {
            for (int i = 0; i < 100; ++i) kernels[i % 3]<<<1, 1, 0, stream>>>(total, first + i);
        });
    };
    cudaGraph_t original = withStep(0);
    cudaGraphExec_t executable = instantiate(original);
    CHECK(cudaGraphLaunch(executable, stream));

    cudaGraphExecUpdateResultInfo result{};
    CHECK(cudaGraphExecUpdate(executable, withStep(1000), &result));
    CHECK(cudaGraphLaunch(executable, stream));

    cudaGraphNode_t root = nullptr;
    std::size_t roots = 1;
    CHECK(cudaGraphGetRootNodes(original, &root, &roots));
    int step = 5000;
    void* values[] = {&total, &step};
    const cudaKernelNodeParams node{reinterpret_cast<void*>(addOne), 1, 1, 0, values};
    CHECK(cudaGraphExecKernelNodeSetParams(executable, root, &node));
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaStreamSynchronize(stream));
    report("total", fetch(total));
}

/// Gives a graph's node its kernel in each way that there is, and runs it after each.
void graphNodes() {
    int* total = onDevice<int>({0});
    int step = 1;
    void* values[] = {&total, &step};
    cudaKernelNodeParams kernel{reinterpret_cast<void*>(addOne), 1, 1, 0, values};
    cudaGraphNodeParams any{};
    any.type = cudaGraphNodeTypeKernel;
    any.kernel.func = kernel.func;
    any.kernel.gridDim = any.kernel.blockDim = dim3(1);
    any.kernel.kernelParams = values;
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    const auto run = [&](cudaGraphExec_t executable) {
        CHECK(cudaGraphLaunch(executable, nullptr));
        return executable;
    };
    CHECK(cudaGraphCreate(&graph, 0));
#if CUDART_VERSION >= 13000
    CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &any));
#else
    CHECK(cudaGraphAddNode(&node, graph, nullptr, 0, &any));
#endif
    run(instantiate(graph));
    CHECK(cudaGraphKernelNodeSetParams(node, &kernel));
    run(instantiate(graph));
    CHECK(cudaGraphNodeSetParams(node, &any));
    cudaGraphExec_t executable = run(instantiate(graph));
    CHECK(cudaGraphExecKernelNodeSetParams(executable, node, &kernel));
    run(executable);
    CHECK(cudaGraphExecNodeSetParams(executable, node, &any));
    run(executable);
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
    run(instantiate(graph));
    report("total", fetch(total));
}

void graphMemory() {
    int* result = onDevice<int>({0});
    cudaStream_t stream = newStream();
    cudaGraphExec_t executable = instantiate(capture(stream, [&] {
        int* temporary = nullptr;
        CHECK(cudaMallocAsync(&temporary, 4000, stream));
        CHECK(cudaMemsetAsync(temporary, 0, 4000, stream));
        addOne<<<1, 1, 0, stream>>>(temporary + 1, 6);
        CHECK(cudaMemcpyAsync(result, temporary + 1, sizeof(int), cudaMemcpyDeviceToDevice, stream));
        CHECK(cudaFreeAsync(temporary, stream));
    }));
    for (int i = 0; i < 2; ++i) CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaGraphExecDestroy(executable));
    report("result", fetch(result));
}

void markers() {
    markAndWait(0, 1);
    nvtxRangePushA("outer");
    markAndWait(1, 1);
    nvtxRangePushA("inner");
    markAndWait(2, 2);
    nvtxRangePop();
    nvtxMarkA("between");
    nvtxRangePop();
    markAndWait(4, 1);
}

void profilerCalls() {
    int* total = onDevice<int>({0});
    addOne<<<1, 1>>>(total, 1);
    CHECK(cudaProfilerStart());
    addOne<<<1, 1>>>(total, 2);
    CHECK(cudaProfilerStop());
    addOne<<<1, 1>>>(total, 3);
    report("total", fetch(total));
}

/// Each allocation has a size of its own, and each that has an address is given to one kernel.
void allocations() {
    const auto use = [](void* memory) {
        CHECK(cudaMemset(memory, 0, 20));
        store<<<1, 1>>>(static_cast<int*>(memory) + 2, 77);
        CHECK(cudaDeviceSynchronize());
    };
    void* memory = nullptr;
    CHECK(cudaMalloc(&memory, 1001));
    use(memory);
    CHECK(cudaFree(memory));

    std::size_t pitch = 0;
    CHECK(cudaMallocPitch(&memory, &pitch, 100, 3));
    report("pitch", pitch);
    use(memory);
    CHECK(cudaFree(memory));

    CHECK(cudaMallocManaged(&memory, 1002));
    use(memory);
    CHECK(cudaFree(memory));

    CHECK(cudaMallocHost(&memory, 1003));
    use(memory);
    CHECK(cudaFreeHost(memory));

    alignas(4096) static char pages[8192];
    CHECK(cudaHostRegister(pages, sizeof pages, cudaHostRegisterMapped));
    CHECK(cudaHostGetDevicePointer(&memory, pages, 0));
    use(memory);
    CHECK(cudaHostUnregister(pages));

    CHECK(cudaMallocAsync(&memory, 1004, nullptr));
    use(memory);
    CHECK(cudaFreeAsync(memory, nullptr));

    cudaMemPool_t pool = nullptr;
    const cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                                      .location = {cudaMemLocationTypeDevice, 0}};
    CHECK(cudaMemPoolCreate(&pool, &properties));
    CHECK(cudaMallocFromPoolAsync(&memory, 1005, pool, nullptr));
    use(memory);
    CHECK(cudaFreeAsync(memory, nullptr));

    cudaArray_t array = nullptr;
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float2>();
    CHECK(cudaMallocArray(&array, &format, 8, 4));
    CHECK(cudaFreeArray(array));

    CHECK(cudaMalloc(&memory, 1006));
    use(memory);
    CHECK(cudaDeviceReset());

    CHECK(cudaMalloc(&memory, 1007));
    use(memory);
}

/// A child writes to its parent's memory.
void shareMemory() {
    int ends[2];
    CHECK(pipe(ends));
    cudaIpcMemHandle_t handle{};
    const pid_t child = fork();
    if (child == 0) {
        REQUIRE(read(ends[0], &handle, sizeof handle) == sizeof handle);
        void* memory = nullptr;
        CHECK(cudaIpcOpenMemHandle(&memory, handle, cudaIpcMemLazyEnablePeerAccess));
        store<<<1, 1>>>(static_cast<int*>(memory) + 1, 8);
        CHECK(cudaDeviceSynchronize());
        return CHECK(cudaIpcCloseMemHandle(memory));
    }
    int* memory = onDevice(std::vector(1 << 20, 0));
    CHECK(cudaIpcGetMemHandle(&handle, memory));
    REQUIRE(write(ends[1], &handle, sizeof handle) == sizeof handle);
    waitpid(child, nullptr, 0);
    report("value", fetch(memory + 1));
}

void views() {
    setFactors({2, 3, 4, 5});
    const int* input = onDevice<int>({1, 2, 3, 4});
    int* output = onDevice<int>({0, 0, 0, 0, 0});
    onDevice<int>({-1});
    scaleViews<<<1, 1, 0, newStream()>>>({4, input, output + 1});
    CHECK(cudaDeviceSynchronize());
    report("last", fetch(output + 4));
}

/// Another thread captures a stream in the strictest mode, which almost any call of ours would spoil.
void captureElsewhere() {
    int* total = onDevice<int>({0});
    cudaStream_t captured = newStream();
    cudaStream_t other = newStream();
    addOne<<<1, 1, 0, other>>>(total, 1);
    cudaGraph_t work = capture(captured, [&] {
        addOne<<<1, 1, 0, captured>>>(total, 100);
        std::thread([&] { addOne<<<1, 1, 0, other>>>(total, 10); }).join();
    });
    CHECK(cudaStreamSynchronize(other));
    CHECK(cudaGraphLaunch(instantiate(work), captured));
    CHECK(cudaStreamSynchronize(captured));
    report("total", fetch(total));
}

void errors() {
    int* total = onDevice<int>({0});
    void* memory = nullptr;
    report("allocation", cudaMalloc(&memory, std::size_t{1} << 60));
    addOne<<<1, 1>>>(total, 1);
    report("last", cudaGetLastError());
    addOne<<<1, 5000>>>(total, 2);
    report("refused", cudaGetLastError());
    addOne<<<1, 1>>>(reinterpret_cast<int*>(16), 3);
    report("launched", cudaGetLastError());
    report("fault", cudaDeviceSynchronize());
    report("sticky", cudaMalloc(&memory, 4));
}

void killItself() {
    markAndWait(0, 10'000);
    std::raise(SIGKILL);
}

/// A little of everything.
/// Long runs of one kernel, with another kernel between them and a refused launch after them.
void longRuns() {
    int* total = onDevice<int>({0});
    for (int i = 0; i < 4000; ++i) {
        if (i == 2000) addOne<<<1, 1>>>(total, 5);
        mark<<<1, 1>>>(i);
    }
    mark<<<1, 4096>>>(0);
    report("refused", cudaGetLastError());
    report("total", fetch(total));
}

void threads() {
    std::vector<std::jthread> all;
    for (int n = 0; n < 8; ++n) all.emplace_back([n] { markAndWait(2000 * n, 2000); });
}

void tour() {
    nvtxRangePushA("saxpy");
    runSaxpy();
    nvtxRangePop();
    arguments();
    views();
    nvtxRangePushA("graph");
    graph();
    nvtxRangePop();
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"saxpy", runSaxpy},
                        {"arguments", arguments},
                        {"other-launches", otherLaunches},
                        {"graph", graph},
                        {"graph-nodes", graphNodes},
                        {"graph-memory", graphMemory},
                        {"markers", markers},
                        {"profiler-calls", profilerCalls},
                        {"allocations", allocations},
                        {"share-memory", shareMemory},
                        {"views", views},
                        {"capture-elsewhere", captureElsewhere},
                        {"errors", errors},
                        {"kill", killItself},
                        {"long-runs", longRuns},
                        {"threads", threads},
                        {"tour", tour}});
}
