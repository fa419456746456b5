// Two launches of one kernel.
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <vector>

struct Window {
    float* data;
    int count;
};

__global__ void scale(Window window, float factor) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < window.count) window.data[i] *= factor;
}

int main() {
    std::vector<float> values(100, 2.0f);
    const size_t bytes = values.size() * sizeof(float);
    float* data = nullptr;
    if (hipMalloc(&data, bytes) != hipSuccess) return 1;
    if (hipMemcpy(data, values.data(), bytes, hipMemcpyHostToDevice) != hipSuccess) return 1;
    scale<<<2, 64>>>(Window{data, 100}, 1.5f);
    scale<<<1, 32>>>(Window{data + 90, 10}, INFINITY);
    if (hipMemcpy(values.data(), data, bytes, hipMemcpyDeviceToHost) != hipSuccess) return 1;
    std::printf("%g %g\n", values.front(), values.back());
    return hipFree(data);
}
