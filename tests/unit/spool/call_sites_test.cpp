// Which frame of a stack counts as a launch's call site. nvcc's frames can be had only on an NVIDIA GPU.

#include "capture/collector/call_sites.h"

#include <gtest/gtest.h>

namespace lanescope::collector {
namespace {

HostFrame inProgram(const std::string& function, const std::string& file = "") {
    return {"/home/user/app", 0x1000, function, file, file.empty() ? 0U : 7U};
}

HostFrame inLibrary(const std::string& path, const std::string& function = "") {
    return {path, 0x1000, function};
}

std::string siteOf(const std::vector<HostFrame>& frames) {
    const CallStack stack{frames, findCallSite(frames)};
    return stack.callSite() ? stack.callSite()->function : "none";
}

TEST(CallSite, LiesBeyondAStaticRuntimeAndNvccsStubs) {
    EXPECT_EQ(siteOf({inLibrary("/usr/local/cuda/lib64/libcupti.so.13"),
                      inLibrary("/usr/lib/libcuda.so.1", "cuLaunchKernel"), inProgram(""),
                      inProgram("cudaLaunchKernel"),
                      inProgram("__device_stub__Z5saxpyifPKfPf(int, float)", "/tmp/app.cudafe1.stub.c"),
                      inProgram("saxpy(int, float)", "/home/user/app.cu"),
                      inProgram("run()", "/home/user/app.cu"), inProgram("main", "/home/user/app.cu")}),
              "run()");
}

TEST(CallSite, IsTheProgramsLineRatherThanALibrarysOrAHeaders) {
    EXPECT_EQ(siteOf({inLibrary("/opt/rocm/lib/librocblas.so.4", "rocblas_saxpy"),
                      inProgram("thrust::fill()", "/usr/include/thrust/fill.h"),
                      inProgram("solve()", "/home/user/app.cpp")}),
              "solve()");
}

TEST(CallSite, IsTheScriptsLineRatherThanAnInstalledPackages) {
    EXPECT_EQ(siteOf({inLibrary("/venv/lib/python3.12/site-packages/torch/lib/libtorch_cuda.so", "at::add"),
                      {.function = "forward",
                       .file = "/venv/lib/python3.12/site-packages/torch/nn/linear.py",
                       .line = 9},
                      {.function = "step", .file = "train.py", .line = 3}}),
              "step");
}

TEST(CallSite, IsTheRuntimesCallerWhereNothingHasALine) {
    EXPECT_EQ(siteOf({inLibrary("/usr/lib/libOpenCL.so.1"), inProgram("blur"), inProgram("main")}), "blur");
    EXPECT_EQ(siteOf({inLibrary("/usr/lib/libOpenCL.so.1")}), "none");
    EXPECT_EQ(siteOf({}), "none");
}

}  // namespace
}  // namespace lanescope::collector
