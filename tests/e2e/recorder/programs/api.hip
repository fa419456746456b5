// Uses the runtime's functions in their variety.

#include <hip/hip_ext.h>

#include <cstring>
#include <vector>

#include "tests/e2e/recorder/programs/scenario.h"

struct Shape {
    short sides;
    double area;
    int* corners;
};

__global__ void saxpy(int n, float a, const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

__global__ void put(char tag, int* out, int value) {
    out[0] = tag + value;
}

__global__ void measure(bool exact, Shape shape) {
    shape.corners[0] = exact ? shape.sides : static_cast<int>(shape.area);
}

template <int Name>
__global__ void step(int* counter) {
    counter[0] += Name;
}

struct Node {
    Node* next;
    int* values;
};

struct __attribute__((packed)) List {
    char tag;
    Node* head;
};

__device__ int calls = 5;
__device__ int* total;
__constant__ int weight;

/// Reaches memory in every way but through a plain pointer argument.
__global__ void walk(List list) {
    static int walks = 0;
    int sum = ++walks;
    for (Node* node = list.head; node; node = node->next) sum += weight * node->values[0]++;
    *total = sum + calls++;
}

__global__ void await(volatile int* flag) {
    while (*flag == 0) {
    }
}

namespace {

void basic() {
    constexpr int kCount = 300;
    std::vector<float> host(kCount, 2);
    float* x = deviceArray<float>(kCount);
    float* y = deviceArray<float>(kCount + 4);
    report("x", x);
    report("y", y);
    CHECK(hipMemcpy(x, host.data(), kCount * sizeof(float), hipMemcpyHostToDevice));
    CHECK(hipMemset(y, 0, (kCount + 4) * sizeof(float)));
    saxpy<<<3, 128>>>(kCount, 1.5F, x, y + 4);
    CHECK(hipMemcpy(host.data(), y + 4, kCount * sizeof(float), hipMemcpyDefault));
    report("result", host[kCount - 1]);
    CHECK(hipFree(x));
}

void errors() {
    int* out = deviceArray<int>(1);
    report("failed", hipSetDevice(99));
    report("peeked", hipPeekAtLastError());
    report("got", hipGetLastError());
    put<<<1, 4096>>>('a', out, 1);
    report("launched", hipGetLastError());
    put<<<1, 1>>>('b', out, 2);
    report("clean", hipGetLastError());
    report("null", hipMemcpy(nullptr, out, 4, hipMemcpyDeviceToHost));
    report("handle", hipModuleLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    CHECK(hipDeviceSynchronize());
}

/// Launch N passes the value N.
void launchFunctions() {
    char tag = 't';
    int* out = deviceArray<int>(1);
    int value = 0;
    void* arguments[] = {&tag, &out, &value};
    const auto* stub = reinterpret_cast<const void*>(put);
    const dim3 grid(2, 3);
    const dim3 block(4);
    report("out", out);

    put<<<grid, block, 16>>>(tag, out, value++);
    CHECK(hipExtLaunchKernel(stub, grid, block, arguments, 16, nullptr, nullptr, nullptr, 0));
    ++value;
    CHECK(hipConfigureCall(grid, block, 16));
    CHECK(hipSetupArgument(&tag, sizeof tag, 0));
    CHECK(hipSetupArgument(&out, sizeof out, 8));
    CHECK(hipSetupArgument(&value, sizeof value, 16));
    CHECK(hipLaunchByPtr(stub));
    ++value;
    CHECK(optional<decltype(hipLaunchKernel)>("hipLaunchKernel_spt")(stub, grid, block, arguments, 16,
                                                                     nullptr));
    CHECK(hipStreamSynchronize(hipStreamPerThread));
    ++value;
    hipStream_t stream = nullptr;
    CHECK(hipStreamCreate(&stream));
    hipLaunchParams list{const_cast<void*>(stub), grid, block, arguments, 16, stream};
    CHECK(hipExtLaunchMultiKernelMultiDevice(&list, 1, 0));
    ++value;

    hipModule_t module = nullptr;
    hipFunction_t place = nullptr;
    CHECK(hipModuleLoad(&module, parameter));
    CHECK(hipModuleGetFunction(&place, module, "place"));
    CHECK(hipModuleLaunchKernel(place, 2, 3, 1, 4, 1, 1, 16, nullptr, arguments, nullptr));
    struct {
        char tag;
        int* out;
        int value;
    } packed{tag, out, ++value};
    std::size_t size = sizeof packed;
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    CHECK(hipModuleLaunchKernel(place, 2, 3, 1, 4, 1, 1, 16, nullptr, nullptr, extra));
    ++value;
    CHECK(hipExtModuleLaunchKernel(place, 7, 3, 1, 4, 1, 1, 16, nullptr, arguments, nullptr));
    ++value;
    CHECK(hipHccModuleLaunchKernel(place, 8, 3, 1, 4, 1, 1, 16, nullptr, arguments, nullptr));
    CHECK(hipDeviceSynchronize());
    CHECK(hipModuleUnload(module));
}

void cooperative() {
    Shape shape{-3, 2.5, deviceArray<int>(8) + 2};
    bool exact = true;
    void* arguments[] = {&exact, &shape};
    report("corners", shape.corners);
    CHECK(hipLaunchCooperativeKernel(reinterpret_cast<const void*>(measure), dim3(1), dim3(64), arguments, 0,
                                     nullptr));
    CHECK(hipDeviceSynchronize());
}

/// Two compilations give a kernel of one name different parameters.
void compiled() {
    const auto call = [&](const char* name, auto... arguments) {
        check(optional<int(decltype(arguments)...)>(name)(arguments...), name);
    };
    int* out = deviceArray<int>(1);
    double real = 0.25;
    short whole = -7;
    const std::pair<std::string, void*> variants[] = {{"double", &real}, {"short", &whole}};
    for (const auto& [type, value] : variants) {
        const std::string source = "__global__ void made(" + type + " v, int* out) { *out = v * 8; }";
        const char* options[] = {"--gpu-architecture=gfx90a"};
        void* program = nullptr;
        std::size_t size = 0;
        call("hiprtcCreateProgram", &program, ("extern \"C\" " + source).c_str(), "made.hip", 0, nullptr,
             nullptr);
        call("hiprtcCompileProgram", program, 1, options);
        call("hiprtcGetCodeSize", program, &size);
        std::vector<char> code(size);
        call("hiprtcGetCode", program, code.data());

        hipModule_t module = nullptr;
        hipFunction_t made = nullptr;
        CHECK(hipModuleLoadData(&module, code.data()));
        CHECK(hipModuleGetFunction(&made, module, "made"));
        void* arguments[] = {value, &out};
        CHECK(hipModuleLaunchKernel(made, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
        CHECK(hipDeviceSynchronize());
        CHECK(hipModuleUnload(module));
    }
}

void streams() {
    void* pinned = nullptr;
    CHECK(hipHostMalloc(&pinned, 4096));
    for (int device = 0; device < 2; ++device) {
        CHECK(hipSetDevice(device));
        int* out = deviceArray<int>(1024);
        hipStream_t stream = nullptr;
        hipEvent_t event = nullptr;
        CHECK(hipStreamCreate(&stream));
        CHECK(hipEventCreate(&event));
        put<<<1, 1>>>('d', out, device);
        CHECK(hipMemsetAsync(out, 1, 1024, stream));
        put<<<1, 1, 0, stream>>>('s', out, device);
        CHECK(hipEventRecord(event, stream));
        CHECK(hipMemcpyAsync(out + 512, out, 2048, hipMemcpyDeviceToDevice, stream));
        CHECK(hipMemcpyAsync(pinned, out, 4096, hipMemcpyDeviceToHost, stream));
        CHECK(hipStreamSynchronize(stream));
        CHECK(hipStreamDestroy(stream));
    }
}

void reach() {
    const int numbers[] = {10, 20, 30, 40};
    const int factor = 3;
    int* values = deviceArray<int>(4);
    Node* first = deviceArray<Node>(1);
    int* sum = deviceArray<int>(1);
    Node* second = nullptr;
    CHECK(hipHostMalloc(&second, sizeof(Node)));
    *second = {nullptr, values + 3};
    const Node head{second, values + 1};
    CHECK(hipMemcpy(values, numbers, sizeof numbers, hipMemcpyHostToDevice));
    CHECK(hipMemcpy(first, &head, sizeof head, hipMemcpyHostToDevice));
    CHECK(hipMemcpyToSymbol(HIP_SYMBOL(total), &sum, sizeof sum));
    CHECK(hipMemcpyToSymbol(HIP_SYMBOL(weight), &factor, sizeof factor));
    report("values", values);
    report("sum", sum);
    report("unrelated", deviceArray<int>(1));
    for (int i = 0; i < 2; ++i) walk<<<1, 1>>>(List{'l', first});
    CHECK(hipDeviceSynchronize());
}

void mappings() {
    constexpr std::size_t kSize = 2 << 20;
    hipMemAllocationProp properties{};
    // The structure was reordered in ROCm 6, and these are its first words there: pinned, on a device.
    const int words[] = {hipMemAllocationTypePinned, 0, hipMemLocationTypeDevice};
    std::memcpy(static_cast<void*>(&properties), words, sizeof words);
    const struct {
        hipMemLocation location{hipMemLocationTypeDevice, 0};
        hipMemAccessFlags flags = hipMemAccessFlagsProtReadWrite;
    } access;
    void* array = nullptr;
    CHECK(hipMemAddressReserve(&array, 2 * kSize, 0, nullptr, 0));
    for (int i = 0; i < 2; ++i) {
        hipMemGenericAllocationHandle_t memory{};
        void* part = static_cast<char*>(array) + i * kSize;
        CHECK(hipMemCreate(&memory, kSize, &properties, 0));
        CHECK(hipMemMap(part, kSize, 0, memory, 0));
        CHECK(hipMemSetAccess(part, kSize, reinterpret_cast<const hipMemAccessDesc*>(&access), 1));
    }
    float* middle = static_cast<float*>(array) + kSize / sizeof(float);
    saxpy<<<1, 64>>>(64, 2, middle - 100, middle - 32);
    CHECK(hipDeviceSynchronize());
}

/// The first kernel ends only once the second has been launched.
void waitForHost() {
    int* flag = nullptr;
    int* out = deviceArray<int>(1);
    CHECK(hipHostMalloc(&flag, sizeof(int)));
    *flag = 0;
    await<<<1, 1>>>(flag);
    put<<<1, 1>>>('w', out, 1);
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    CHECK(hipDeviceSynchronize());
}

void sixSteps() {
    int* counter = deviceArray<int>(1);
    for (int i = 0; i < 3; ++i) {
        step<1><<<1, 1>>>(counter);
        step<2><<<1, 1>>>(counter);
        CHECK(hipDeviceSynchronize());
    }
}

void fault() {
    put<<<1, 1>>>('f', reinterpret_cast<int*>(8), 1);
    CHECK(hipDeviceSynchronize());
}

}  // namespace

int main(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"basic", basic},
                        {"errors", errors},
                        {"launch-functions", launchFunctions},
                        {"cooperative", cooperative},
                        {"compiled", compiled},
                        {"streams", streams},
                        {"reach", reach},
                        {"mappings", mappings},
                        {"wait-for-host", waitForHost},
                        {"six-steps", sixSteps},
                        {"fault", fault}});
}
