#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <array>

#include "tests/e2e/guest/programs/scenarios.h"

namespace {

constexpr std::size_t kOne = 1;

struct Session {
    Session() {
        cl_platform_id platform = nullptr;
        cl_device_id device = nullptr;
        CHECK(clGetPlatformIDs(1, &platform, nullptr));
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
        const char* source =
            "kernel void mark0(int value) {}\nkernel void mark1(int value) {}\n"
            "kernel void mark2(int value) {}\nkernel void mark3(int value) {}\n";
        program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
        CHECK(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    }

    cl_context context;
    cl_command_queue queue;
    cl_program program;
};

const Session& session() {
    static const Session instance;
    return instance;
}

/// Threads cannot share a kernel's arguments.
cl_kernel kernelWith(int value, int number) {
    thread_local std::array<cl_kernel, 4> kernels{};
    cl_kernel& kernel = kernels.at(number);
    if (!kernel)
        kernel = clCreateKernel(session().program, ("mark" + std::to_string(number)).c_str(), nullptr);
    CHECK(clSetKernelArg(kernel, 0, sizeof value, &value));
    return kernel;
}

}  // namespace

void gpu::launch(int value, int kernel) {
    cl_kernel ready = kernelWith(value, kernel);
    cl_command_queue queue = session().queue;
    CHECK(clEnqueueNDRangeKernel(queue, ready, 1, nullptr, &kOne, &kOne, 0, nullptr, nullptr));  // the launch
}

void gpu::wait() {
    CHECK(clFinish(session().queue));
}

void gpu::query() {
    cl_uint count = 0;
    CHECK(clGetContextInfo(session().context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, nullptr));
}

int gpu::fail() {
    return clSetKernelArg(kernelWith(0, 0), 99, 0, nullptr);
}

void* gpu::allocate(std::size_t bytes) {
    return clCreateBuffer(session().context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
}

void gpu::release(void* memory) {
    CHECK(clReleaseMemObject(static_cast<cl_mem>(memory)));
}

void gpu::hang(std::atomic<bool>& isAboutTo) {
    cl_event never = clCreateUserEvent(session().context, nullptr);
    CHECK(clEnqueueNDRangeKernel(session().queue, kernelWith(1, 0), 1, nullptr, &kOne, &kOne, 1, &never,
                                 nullptr));
    isAboutTo = true;
    wait();
}

int main(int argc, char** argv) {
    return scenarios::run(argc, argv);
}
