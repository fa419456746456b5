#include "capture/selftest/kernel_runs.h"

#include <functional>

#include "capture/runtimes/hip_compiler.h"
#include "capture/runtimes/opencl_loader.h"
#include "capture/selftest/kernels.h"
#include "core/base/files.h"

namespace lanescope::selftest {
namespace {

using runtimes::Owned;
using runtimes::Runtime;

/// Runs a kernel with `output` as its output's first content. False if the device has no such kernel.
using KernelRun = std::function<bool(const std::string& name, Words& output)>;

void runEach(Api api, const std::filesystem::path& folder, const KernelRun& run) {
    for (const std::string& name : kernelNames(api)) {
        Words output(kWordCount);
        if (run(name, output)) writeFile(folder / name, std::as_bytes(std::span(output)));
    }
}

void runOnModuleDevice(Api api, int device, const std::filesystem::path& folder) {
    const Runtime& runtime = Runtime::of(api);
    runtime.countDevices("");
    runtime.useDevice(device);
    const std::string code =
        api == Api::Hip ? compileHip(runtime, sourceFor(api), "self_test.hip", device) : sourceFor(api);
    void* module = nullptr;
    runtime.call({"hipModuleLoadData", "cuModuleLoadData"}, &module, code.c_str());
    std::uint64_t in = 0;
    std::uint64_t out = 0;
    for (std::uint64_t* buffer : {&in, &out})
        runtime.call({"hipMalloc", "cuMemAlloc_v2"}, buffer, kBufferBytes);
    const auto send = [&](std::uint64_t buffer, const Words& words) {
        runtime.call({"hipMemcpyHtoD", "cuMemcpyHtoD_v2"}, buffer, words.data(), kBufferBytes);
    };
    send(in, input());
    runEach(api, folder, [&](const std::string& name, Words& output) {
        void* kernel = nullptr;
        if (runtime.attempt({"hipModuleGetFunction", "cuModuleGetFunction"}, &kernel, module, name.c_str()) !=
            0)
            return false;
        send(out, output);
        std::uint32_t count = kItems;
        std::array<void*, 3> arguments{&in, &out, &count};
        runtime.call({"hipModuleLaunchKernel", "cuLaunchKernel"}, kernel, kGroups, 1U, 1U, kGroupSize, 1U, 1U,
                     0U, nullptr, arguments.data(), nullptr);
        runtime.call({"hipDeviceSynchronize", "cuCtxSynchronize"});
        runtime.call({"hipMemcpyDtoH", "cuMemcpyDtoH_v2"}, output.data(), out, kBufferBytes);
        return true;
    });
}

void runOnOpenClDevice(cl_device_id device, const std::filesystem::path& folder) {
    using runtimes::checkOpenCl;
    cl_int status = CL_SUCCESS;
    const Owned<cl_context> context(CL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &status),
                                    CL(clReleaseContext));
    checkOpenCl(status, "make a context");
    const Owned<cl_command_queue> queue(CL(clCreateCommandQueue)(context.get(), device, 0, &status),
                                        CL(clReleaseCommandQueue));
    checkOpenCl(status, "make a queue");
    const Owned<cl_program> program = runtimes::buildSource(context.get(), device, sourceFor(Api::OpenCl));
    const auto makeBuffer = [&](Words words) {
        Owned<cl_mem> buffer(
            CL(clCreateBuffer)(context.get(), CL_MEM_COPY_HOST_PTR, kBufferBytes, words.data(), &status),
            CL(clReleaseMemObject));
        checkOpenCl(status, "make a buffer");
        return buffer;
    };
    const Owned<cl_mem> in = makeBuffer(input());
    runEach(Api::OpenCl, folder, [&](const std::string& name, Words& output) {
        const Owned<cl_kernel> kernel(CL(clCreateKernel)(program.get(), name.c_str(), &status),
                                      CL(clReleaseKernel));
        if (status == CL_INVALID_KERNEL_NAME) return false;
        checkOpenCl(status, "find a kernel");
        const Owned<cl_mem> out = makeBuffer(output);
        const std::array buffers{in.get(), out.get()};
        for (cl_uint i = 0; i < buffers.size(); ++i)
            checkOpenCl(CL(clSetKernelArg)(kernel.get(), i, sizeof(cl_mem), &buffers[i]), "set an argument");
        checkOpenCl(CL(clSetKernelArg)(kernel.get(), 2, sizeof kItems, &kItems), "set an argument");
        const std::size_t group = kGroupSize;
        const std::size_t all = group * kGroups;
        checkOpenCl(CL(clEnqueueNDRangeKernel)(queue.get(), kernel.get(), 1, nullptr, &all, &group, 0,
                                               nullptr, nullptr),
                    "launch a kernel");
        checkOpenCl(CL(clEnqueueReadBuffer)(queue.get(), out.get(), CL_TRUE, 0, kBufferBytes, output.data(),
                                            0, nullptr, nullptr),
                    "read a buffer");
        return true;
    });
}

}  // namespace

void runKernels(Api api, std::uint32_t device, const std::filesystem::path& folder) {
    if (api != Api::OpenCl) return runOnModuleDevice(api, static_cast<int>(device), folder);
    const std::vector<cl_device_id> devices = runtimes::openClDevices();
    if (device >= devices.size())
        throw Error(fmt::format("OpenCL has no device {}; 'lanescope babel --list' lists them.", device));
    runOnOpenClDevice(devices[device], folder);
}

}  // namespace lanescope::selftest
