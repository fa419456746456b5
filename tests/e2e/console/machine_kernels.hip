// Kernels without line information, whose instructions and registers the console's tests know.
#include <hip/hip_runtime.h>

#include <string_view>

// v0 starts as the work-item's number.
__global__ void fill_registers() {
    asm volatile(
        "s_mov_b32 s8, -2\n"
        "v_lshlrev_b32 v1, 1, v0\n"
        "v_cvt_f32_u32 v2, v0\n"
        "v_mul_f32 v2, 0.5, v2\n"
        "v_min_u32 v3, 2, v0\n"
        "v_cmp_gt_u32 vcc, 4, v0" ::
            : "s8", "v1", "v2", "v3", "vcc");
}

__global__ void idle() {}

__global__ void greet() {
    if (threadIdx.x == 0) printf("\033[2Jhello\tlane");
}

__global__ void store(int* out) {
    out[threadIdx.x == 70 ? 1L << 40 : 0] = 1;
}

int main(int argc, char** argv) {
    const std::string_view kernel = argc > 1 ? argv[1] : "";
    int* out = nullptr;
    if (hipMalloc(&out, sizeof(int)) != hipSuccess) return 1;
    if (kernel == "fill_registers") fill_registers<<<1, 69>>>();
    if (kernel == "idle") idle<<<dim3(1000, 125), 1024>>>();
    if (kernel == "greet") greet<<<1, 2>>>();
    if (kernel == "store") store<<<1, 128>>>(out);
    return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
