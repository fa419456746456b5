// Memory as frameworks use it, for dumps, extracted folders and --code.

#include <hip/hip_runtime.h>

#include <vector>

#include "tests/support/scenario.h"

#ifndef WEIGHT
#define WEIGHT 1
#endif

struct View {
    const float* in;
    void* out;
    int n;
};

__device__ int calls;
__constant__ float bias;

__global__ void sample(const float* table, float* out, int at) {
    out[0] = table[at] * WEIGHT + bias;
    ++calls;
}

__global__ void divide(View view, float by) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < view.n) static_cast<float*>(view.out)[i] = view.in[i] / by;
}

__global__ void mixed(const float* nothing, const float* in, float scale, float* out, float* alias,
                      float* middle) {
    out[threadIdx.x] = (nothing ? nothing[0] : in[threadIdx.x]) * scale + middle[0] + alias[threadIdx.x];
}

template <class Number>
__global__ void choose(void* indices, int index) {
    *static_cast<int*>(indices) = index;
}

__global__ void pair(float* out, float large, float small) {
    out[0] = large;
    out[1] = small;
}

__global__ void fetch(const float* in, float* out, int at) {
    out[0] = in[at];
}

namespace {

constexpr size_t kMebi = 1 << 20;

/// No two chunks of it are alike.
float* counting(size_t bytes) {
    std::vector<float> values(bytes / sizeof(float));
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
    float* memory = nullptr;
    CHECK(hipMalloc(&memory, bytes));
    CHECK(hipMemcpy(memory, values.data(), bytes, hipMemcpyHostToDevice));
    return memory;
}

void print(const float* memory) {
    float value = 0;
    CHECK(hipMemcpy(&value, memory, sizeof value, hipMemcpyDeviceToHost));
    std::printf("%g\n", value);
}

/// The parameter is "LAUNCHES,MEBIBYTES".
void constant() {
    int launches = 0;
    size_t size = 0;
    REQUIRE(std::sscanf(parameter, "%d,%zu", &launches, &size) == 2);
    const float* table = counting(size * kMebi);
    float* out = counting(4);
    const float half = 0.5f;
    CHECK(hipMemcpyToSymbol(HIP_SYMBOL(bias), &half, sizeof half));
    for (int i = 0; i < launches; ++i) sample<<<1, 1>>>(table, out, i);
    print(out);
    int count = 0;
    CHECK(hipMemcpyFromSymbol(&count, HIP_SYMBOL(calls), sizeof count));
    report("calls", count);
}

/// Twenty launches on tensors of one pool. The one that the parameter names divides 0 by 0.
void pool() {
    float* all = counting(24 * kMebi);
    float* in = all + 4 * kMebi / sizeof(float);
    CHECK(hipMemset(in + 100, 0, sizeof(float)));
    for (int i = 0; i < 20; ++i)
        divide<<<2, 64>>>({in, all + 4 * kMebi + i * 128, 128}, i == std::atoi(parameter) ? 0.0f : 2.0f + i);
    print(all + 4 * kMebi);
}

void kinds() {
    float* in = counting(64);
    float* out = counting(32);
    mixed<<<1, 8>>>(nullptr, in, 2.0f, out, out, in + 12);
    print(out);
}

/// A kernel, a copy of its result, and a kernel that reads the copy.
void graph() {
    float* table = counting(64);
    float* first = counting(4);
    float* second = counting(4);
    hipStream_t stream = nullptr;
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    CHECK(hipStreamCreate(&stream));
    CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    divide<<<1, 1, 0, stream>>>({table + 8, first, 1}, 2);
    CHECK(hipMemcpyAsync(second, first, sizeof(float), hipMemcpyDeviceToDevice, stream));
    divide<<<1, 1, 0, stream>>>({second, table + 8, 1}, 4);
    CHECK(hipStreamEndCapture(stream, &graph));
    CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    CHECK(hipGraphDestroy(graph));
    for (int i = 0; i < 2; ++i) CHECK(hipGraphLaunch(executable, stream));
    CHECK(hipStreamSynchronize(stream));
    CHECK(hipGraphExecDestroy(executable));
    print(table + 8);
}

/// A graph's kernel is set again before the graph is instantiated, and twice after.
void setAgain() {
    float* in = counting(64);
    float* out = counting(4);
    int at = 1;
    void* arguments[] = {&in, &out, &at};
    hipKernelNodeParams kernel{};
    kernel.func = reinterpret_cast<void*>(fetch);
    kernel.gridDim = kernel.blockDim = 1;
    kernel.kernelParams = arguments;
    hipGraph_t graph = nullptr;
    hipGraphNode_t node = nullptr;
    hipGraphExec_t executable = nullptr;
    hipStream_t stream = nullptr;
    const auto launch = [&] {
        CHECK(hipGraphLaunch(executable, stream));
        CHECK(hipStreamSynchronize(stream));
        print(out);
    };
    CHECK(hipStreamCreate(&stream));
    CHECK(hipGraphCreate(&graph, 0));
    CHECK(hipGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
    at = 2;
    CHECK(hipGraphKernelNodeSetParams(node, &kernel));
    CHECK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    launch();
    at = 3;
    CHECK(hipGraphExecKernelNodeSetParams(executable, node, &kernel));
    launch();
    CHECK(hipGraphKernelNodeGetParams(node, &kernel));
    CHECK(hipGraphExecKernelNodeSetParams(executable, node, &kernel));
    launch();
}

/// The kernel's name suggests floats, and it writes the parameter as an integer.
void guessed() {
    choose<float><<<1, 1>>>(counting(4), std::atoi(parameter));
    CHECK(hipDeviceSynchronize());
}

/// For a parameter of 1, a large value differs by 8 and a small one by 0.5.
void apart() {
    const auto step = static_cast<float>(std::atoi(parameter));
    pair<<<1, 1>>>(counting(8), 1e6f + 8 * step, 1 + step / 2);
    CHECK(hipDeviceSynchronize());
}

/// Reads the float that the parameter names, of memory that is written at 64 to 192 KiB and in its last half
/// word.
void patchy() {
    constexpr size_t kKibi = 1024;
    char* in = nullptr;
    CHECK(hipMalloc(&in, 256 * kKibi));
    CHECK(hipMemset(in + 128 * kKibi, 0, 64 * kKibi));
    CHECK(hipMemset(in + 64 * kKibi, 0, 80 * kKibi));
    CHECK(hipMemcpyFromSymbol(in + 256 * kKibi - 2, HIP_SYMBOL(calls), 2, 2, hipMemcpyDeviceToDevice));
    fetch<<<1, 1>>>(reinterpret_cast<float*>(in), counting(4), std::atoi(parameter));
    CHECK(hipDeviceSynchronize());
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"constant", constant},
                        {"pool", pool},
                        {"kinds", kinds},
                        {"graph", graph},
                        {"set-again", setAgain},
                        {"guessed", guessed},
                        {"apart", apart},
                        {"patchy", patchy}});
}
