// The same OpenCL kernels on the interpreter, on PoCL and on Oclgrind, each on all cores. It fails if the
// matrix product misses its targets. With a kernel's name and a size, it times that on the OpenCL device
// once.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/compile/compilers.h"
#include "core/interpreter/scheduler.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/interpreter/test_device.h"

namespace lanescope::test {
namespace {

constexpr std::uint32_t kTile = 16;
constexpr int kRuns = 15;

std::string source() {
    return std::string(asText(readFile(sourcePath("tests/benchmarks/interpreter/peers.cl"))));
}

struct Workload {
    Workload(std::string name, std::uint32_t side)
        : kernel(std::move(name)), size(side), in(side * side), out(in.size()) {
        for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<float>(i * i % 1009 % 17);
    }

    double checksum() const { return std::accumulate(out.begin(), out.end(), 0.0); }

    std::string kernel;
    std::uint32_t size;
    std::vector<float> in;
    std::vector<float> out;
};

double bestSeconds(int runs, const std::function<void()>& run) {
    double best = INFINITY;
    while (runs-- > 0) {
        const auto start = std::chrono::steady_clock::now();
        run();
        best =
            std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

/// What it makes lasts as long as the process.
double onOpenCl(Workload& work, int runs) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS)
        throw Error("There is no OpenCL device.");
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    const std::string text = source();
    const char* characters = text.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &characters, nullptr, nullptr);
    clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    cl_kernel kernel = clCreateKernel(program, work.kernel.c_str(), nullptr);
    const std::size_t bytes = work.in.size() * sizeof(float);
    const std::array buffers{clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, work.in.data(), nullptr),
                             clCreateBuffer(context, 0, bytes, nullptr, nullptr)};
    for (cl_uint i = 0; i < 2; ++i) clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers.at(i));
    clSetKernelArg(kernel, 2, sizeof work.size, &work.size);
    const std::array<std::size_t, 4> sizes{work.size, work.size, kTile, kTile};
    const double seconds = bestSeconds(runs, [&] {
        clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, sizes.data(), &sizes[2], 0, nullptr, nullptr);
        clFinish(queue);
    });
    clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, bytes, work.out.data(), 0, nullptr, nullptr);
    return seconds;
}

double onInterpreter(Workload& work, const char* architecture) {
    const ScratchFolder folder;
    const OpenClUnit unit{.fileName = "peers.cl", .source = source()};
    writeFile(folder / "code.co", compileOpenClForAmd({&unit, 1}, {.architecture = architecture}));
    TestDevice device(folder / "code.co");
    const auto settings = device.prepare(work.kernel, {work.size, work.size, 1}, {kTile, kTile, 1},
                                         {work.in, work.out, work.size});
    interpreter::Scheduler scheduler;
    const double expected = work.checksum();
    std::ranges::fill(work.out, NAN);
    const double seconds = bestSeconds(kRuns, [&] { scheduler.run({device.memory(), settings}); });
    if (!(std::fabs(work.checksum() / expected - 1) < 1e-3))
        throw Error("The interpreter's result differs from PoCL's.");
    return seconds;
}

bool compare(const char* self, Workload work) {
    const double native = onOpenCl(work, kRuns);
    const ProcessResult other = runProcess({"oclgrind", self, work.kernel, std::to_string(work.size)});
    if (other.status != 0) throw Error("Oclgrind did not run; install Debian's oclgrind. " + other.err);
    const double oclgrind = std::stod(other.out);
    fmt::print("{} {}: PoCL {:.2f} ms, Oclgrind {:.2f} s\n", work.kernel, work.size, 1e3 * native, oclgrind);
    bool meetsTargets = true;
    for (const char* architecture : {"gfx90a", "gfx942", "gfx1030", "gfx1100"}) {
        const double seconds = onInterpreter(work, architecture);
        fmt::print("  {:8}{:7.2f} ms: {:4.1f} times PoCL's time, {:4.0f} times Oclgrind's speed\n",
                   architecture, 1e3 * seconds, seconds / native, oclgrind / seconds);
        meetsTargets = meetsTargets && seconds <= 10 * native && oclgrind >= 100 * seconds;
    }
    return meetsTargets;
}

}  // namespace
}  // namespace lanescope::test

int main(int argc, char** argv) try {
    using namespace lanescope::test;
    if (argc == 3) {
        Workload work(argv[1], std::stoul(argv[2]));
        fmt::print("{}\n", onOpenCl(work, 1));
        return 0;
    }
    const bool meetsTargets = compare(argv[0], {"product", 256});
    compare(argv[0], {"reduction", 512});
    compare(argv[0], {"stencil", 1024});
    compare(argv[0], {"mandelbrot", 256});
    return meetsTargets ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
