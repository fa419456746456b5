#pragma once

// A context, a queue and three kernels on the platform whose name holds $TEST_PLATFORM, or else on PoCL.

#include <array>
#include <string>
#include <vector>

#include "capture/opencl/api.h"
#include "tests/support/scenario.h"

inline constexpr size_t kOneItem = 1;

/// Calls a function that gives its status through its last parameter.
template <class Function, class... Arguments>
auto make(Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    const auto result = function(arguments..., &status);
    CHECK(status);
    return result;
}

inline std::vector<cl_platform_id> allPlatforms() {
    std::vector<cl_platform_id> platforms(16);
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(platforms.size(), platforms.data(), &count));
    platforms.resize(count);
    return platforms;
}

inline std::string nameOf(cl_platform_id platform) {
    std::array<char, 256> name{};
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr));
    return name.data();
}

inline cl_platform_id testPlatform() {
    const char* wanted = std::getenv("TEST_PLATFORM");
    for (cl_platform_id platform : allPlatforms()) {
        if (nameOf(platform).find(wanted ? wanted : "Portable") != std::string::npos) return platform;
    }
    std::fputs("The platform is missing.\n", stderr);
    std::exit(1);
}

struct Setting {
    explicit Setting(cl_command_queue_properties properties = 0, cl_uint deviceNumber = 0,
                     lanescope::opencl::cl_error_callback onError = nullptr) {
        std::array<cl_device_id, 8> devices{};
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr));
        device = devices.at(deviceNumber);
        context = make(clCreateContext, nullptr, 1, &device, onError, nullptr);
        queue = make(clCreateCommandQueue, context, device, properties);
        const char* source = R"(
            kernel void add(global int* sum, int value) { atomic_add(sum, value); }
            kernel void twice(global int* sum, int value) { atomic_add(sum, 2 * value); }
            kernel void spin(volatile global int* sum, int value) { for (int i = 0; i < value; ++i) sum[1] += i; })";
        program = make(clCreateProgramWithSource, context, 1, &source, nullptr);
        CHECK(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
        std::array<int, 64> zeros{};
        buffer = make(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zeros,
                      zeros.data());
        add = kernel("add", 1);
    }

    cl_kernel kernel(const char* name, int value) const {
        cl_kernel result = make(clCreateKernel, program, name);
        CHECK(clSetKernelArg(result, 0, sizeof(cl_mem), &buffer));
        CHECK(clSetKernelArg(result, 1, sizeof value, &value));
        return result;
    }

    void launch(cl_kernel what, cl_event after = nullptr, cl_event* event = nullptr) const {
        CHECK(clEnqueueNDRangeKernel(queue, what, 1, nullptr, &kOneItem, &kOneItem, after ? 1 : 0,
                                     after ? &after : nullptr, event));
    }

    int sum() const {
        int value = 0;
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
        return value;
    }

    template <class Function>
    Function* extension(const char* name) const {
        void* address = clGetExtensionFunctionAddressForPlatform(platform, name);
        REQUIRE(address);
        return reinterpret_cast<Function*>(address);
    }

    cl_platform_id platform = testPlatform();
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_mem buffer;
    cl_kernel add;
};
