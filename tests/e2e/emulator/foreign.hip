// Built for other GPUs. Like many programs, it checks nothing.

#include <hip/hip_runtime.h>

__global__ void nothing() {}

int main() {
    nothing<<<1, 1>>>();
    static_cast<void>(hipDeviceSynchronize());
}
