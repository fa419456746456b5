// Launches kernels that take every kind of argument, and prints the addresses of its two allocations.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cstdint>
#include <cstdio>
#include <limits>

namespace shapes {

enum class Mode : short { Slow = -1, Fast = 2 };

struct Base {
    int id;
};

struct Box : Base {
    float size[3];
    Mode mode;
    unsigned low : 3;
    int high : 5;
    const float* data;
    union {
        unsigned bits;
        float real;
    };
    short table[2][2];
};

struct Empty {};

template <class T, int N>
struct Pack {
    T items[N];
};

template <class T, class... Rest>
__global__ void generic(T first, const T* __restrict__ in, Pack<T, 2> pack, Rest... rest) {}

}  // namespace shapes

__global__ void scalars(bool flag, char letter, unsigned char byte, short small, int count, unsigned mask,
                        long long big, std::size_t size, float ratio, double infinite, __half half) {}

__global__ void pointers(float* start, const float* middle, float* end, void* null, int** wild) {}

__global__ void structs(shapes::Box box, shapes::Empty, shapes::Mode mode, float4 color, dim3 extent) {}

extern "C" __global__ void plain(int count, float ratio, float* data, shapes::Box box) {}

int main() {
    char* first = nullptr;
    float* second = nullptr;
    if (hipMalloc(&first, 16) != hipSuccess || hipMalloc(&second, 4096) != hipSuccess) return 1;

    shapes::Box box{};
    box.id = 7;
    box.size[0] = 1.5F;
    box.size[2] = -3;
    box.mode = shapes::Mode::Slow;
    box.low = 5;
    box.high = -4;
    box.data = second + 4;
    box.real = 1;
    box.table[1][0] = 9;

    scalars<<<dim3(2, 3, 4), dim3(5, 6, 7)>>>(true, 'a', 200, -300, -70000, 4000000000U,
                                              std::numeric_limits<long long>::min(),
                                              std::numeric_limits<std::size_t>::max(), 0.1F,
                                              -std::numeric_limits<double>::infinity(), __half(1.5F));
    pointers<<<1, 1>>>(second, second + 16, second + 1024, nullptr, reinterpret_cast<int**>(1));
    structs<<<1, 1>>>(box, {}, shapes::Mode::Fast, float4(1, 2, 3, 4), dim3(8, 9, 10));
    shapes::generic<<<1, 1>>>(2.5F, second, shapes::Pack<float, 2>{{1, 2}}, short{-2}, first, 0.25);
    plain<<<1, 1>>>(1000, 2.5F, second, box);

    std::printf("%p %p\n", static_cast<void*>(first), static_cast<void*>(second));
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
