// Kernels that reach their memory in every way. The argument names what to launch.
// With CHANGED it is other code for the same launches.
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#ifdef CHANGED
__device__ int movesTheOthers[100] = {1};
constexpr int kStep = 2;
#else
constexpr int kStep = 1;
#endif

struct Node {
    Node* next;
    int value;
};

struct View {
    int count;
    int* data;
};

struct __attribute__((packed)) PackedView {
    char tag;
    int* data;
};

__global__ void middle(int* inside) {
    inside[static_cast<int>(threadIdx.x) - 8] += kStep;
}

__global__ void literal(int* out, const int* flag) {
    out[0] = flag == reinterpret_cast<const int*>(1) ? 11 : *flag;
}

__global__ void byValue(View view, PackedView packed) {
    if (threadIdx.x < static_cast<unsigned>(view.count))
        view.data[threadIdx.x] += packed.data[threadIdx.x] + 1;
}

__global__ void chase(Node* node) {
    for (; node != nullptr; node = node->next) node->value += 1;
}

// No scan of the arguments can find this pointer.
__global__ void disguised(std::uintptr_t inverted) {
    *reinterpret_cast<int*>(~inverted) = 1;
}

__global__ void beyond(int* shifted, long index) {
    shifted[index] = 1;
}

__constant__ int factors[4];
__device__ int calls;

__global__ void globals(int* out, const int* alias) {
    static __device__ int hidden = 5;
    hidden += 1;
    calls += 1;
    out[0] = factors[2] * calls + hidden + *alias;
}

__global__ void shape(unsigned* out) {
    extern __shared__ unsigned tile[];
    const unsigned item = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const unsigned group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const unsigned size = blockDim.x * blockDim.y * blockDim.z;
    tile[item] = item + gridDim.z;
    __syncthreads();
    out[group * size + item] = tile[size - 1 - item];
}

__global__ void ticket(int* out) {
    out[1 + blockIdx.x] = atomicAdd(&out[0], 1);
}

__global__ void speak(int* out) {
    out[threadIdx.x] = printf("%u: %-6s|%+.2e|%#llx|%*d|%c%%\n", unsigned{threadIdx.x}, "ab", 1234.5,
                              1ULL << 40, 4, -7, 'z');
}

__global__ void insist(const int* in) {
    assert(in[0] == 1);  // ASSERT
}

__global__ void allocate(int** out) {
    out[0] = static_cast<int*>(malloc(8192));
}

__global__ void stamp(std::uint64_t* out) {
    out[0] = __builtin_amdgcn_s_memrealtime();
}

static void check(hipError_t error) {
    if (error != hipSuccess) std::exit(1);
}

template <class T = int>
static T* zeroes(size_t bytes = 4096) {
    T* buffer = nullptr;
    check(hipMalloc(&buffer, bytes));
    check(hipMemset(buffer, 0, bytes));
    return buffer;
}

static void launchWithPointers(int* buffer) {
    middle<<<1, 16>>>(buffer + 100);
    literal<<<1, 1>>>(buffer, reinterpret_cast<const int*>(1));
    byValue<<<1, 64>>>({40, zeroes()}, {'p', buffer + 90});
    Node* head = nullptr;
    for (int i = 0; i < 3; ++i) {
        const Node node{head, i};
        head = zeroes<Node>();
        check(hipMemcpy(head, &node, sizeof node, hipMemcpyHostToDevice));
    }
    chase<<<1, 1>>>(head);
    int* pinned = nullptr;
    check(hipHostMalloc(&pinned, 64));
    for (int i = 0; i < 16; ++i) pinned[i] = i;
    middle<<<1, 16>>>(pinned + 8);
}

static void launchWithGlobals(int* buffer) {
    const int values[4] = {1, 2, 3, 4};
    check(hipMemcpyToSymbol(HIP_SYMBOL(factors), values, sizeof values));
    void* alias = nullptr;
    check(hipGetSymbolAddress(&alias, HIP_SYMBOL(calls)));
    for (int i = 0; i < 2; ++i) globals<<<1, 1>>>(buffer, static_cast<int*>(alias));
}

int main(int, char** argv) {
    int* buffer = zeroes();
    const std::string name = argv[1];
    if (name == "pointers") launchWithPointers(buffer);
    if (name == "globals") launchWithGlobals(buffer);
    if (name == "unsaved") {
        disguised<<<1, 1>>>(~reinterpret_cast<std::uintptr_t>(buffer));
        // As code that counts from an offset does, it passes a pointer that lies before its allocation.
        constexpr long kShift = 1L << 30;
        beyond<<<1, 1>>>(buffer - kShift, kShift);
        allocate<<<1, 1>>>(reinterpret_cast<int**>(buffer));
        stamp<<<1, 1>>>(reinterpret_cast<std::uint64_t*>(buffer));
    }
    if (name == "order") {
        shape<<<dim3(2, 3, 2), dim3(5, 4, 4), 80 * sizeof(unsigned)>>>(zeroes<unsigned>());
        ticket<<<20000, 1>>>(zeroes(20001 * sizeof(int)));
    }
    if (name == "speak") speak<<<1, 2>>>(buffer);
    if (name == "assert") insist<<<1, 1>>>(buffer);
    if (name == "wild") literal<<<1, 1>>>(buffer, reinterpret_cast<const int*>(8));
    check(hipDeviceSynchronize());
}
