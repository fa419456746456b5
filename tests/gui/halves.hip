// halves FACTOR [hang]: one work-group of 69 items, which part by whether they are odd. With a second
// argument, a kernel that never ends follows. Nothing flushes the output.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

struct Scale {
    int factor;
    float bias;
};

__global__ void halves(int* out, Scale scale) {
    const int item = threadIdx.x;
    if (item % 2 == 1) {
        out[item] = item * scale.factor;  // odd
    } else {
        out[item] = -item;  // even
    }
}

__global__ void hang(volatile int* started) {
    while (true) *started = 1;
}

static int launchHang() {
    int* started = nullptr;
    if (hipHostMalloc(&started, sizeof *started) != hipSuccess) return 1;
    *started = 0;
    // A dumped launch does not return until its kernel ends.
    std::thread([started] {
        while (*static_cast<volatile int*>(started) == 0)
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        std::puts("hanging");
    }).detach();
    hang<<<1, 1>>>(started);
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}

int main(int argc, char** argv) {
    constexpr int kItems = 69;
    int* out = nullptr;
    int result[kItems] = {};
    if (argc < 2 || hipMalloc(&out, sizeof result) != hipSuccess) return 1;
    halves<<<1, kItems>>>(out, Scale{std::atoi(argv[1]), 0.5F});
    if (hipMemcpy(result, out, sizeof result, hipMemcpyDeviceToHost) != hipSuccess) return 1;
    const char* greeting = std::getenv("GREETING");
    std::printf("%s out[3] = %d\n", greeting ? greeting : "", result[3]);
    return argc > 2 ? launchHang() : 0;
}
