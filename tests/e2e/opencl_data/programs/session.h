#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <vector>

#include "tests/support/scenario.h"

/// Calls a function that makes an object, and reports through its last parameter.
template <class Function, class... Arguments>
auto make(Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    const auto object = function(arguments..., &status);
    CHECK(status);
    return object;
}

template <class... Values>
void setArguments(cl_kernel kernel, const Values&... values) {
    cl_uint index = 0;
    (CHECK(clSetKernelArg(kernel, index++, sizeof values, &values)), ...);  // NOLINT(bugprone-sizeof-expression)
}

/// PoCL's device, with a context and a queue.
struct Session {
    Session() {
        CHECK(clGetPlatformIDs(1, &platform, nullptr));
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
        context = make(clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
        queue = make(clCreateCommandQueue, context, device, 0U);
    }

    cl_program program(const char* source) const {
        return make(clCreateProgramWithSource, context, 1U, &source, nullptr);
    }

    cl_program build(const char* source, const char* options = "") const {
        cl_program built = program(source);
        CHECK(clBuildProgram(built, 0, nullptr, options, nullptr, nullptr));
        return built;
    }

    /// The program that a cache would give back.
    cl_program reload(cl_program built) const {
        size_t size = 0;
        CHECK(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
        std::vector<unsigned char> binary(size);
        const unsigned char* place = binary.data();
        CHECK(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof place, &place, nullptr));
        cl_program loaded = make(clCreateProgramWithBinary, context, 1U, &device, &size, &place, nullptr);
        CHECK(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
        return loaded;
    }

    cl_mem buffer(size_t size, cl_mem_flags flags = 0, void* content = nullptr) const {
        return make(clCreateBuffer, context, flags, size, content);
    }

    static cl_mem subBuffer(cl_mem whole, size_t offset, size_t size) {
        const cl_buffer_region region{offset, size};
        return make(clCreateSubBuffer, whole, 0U, CL_BUFFER_CREATE_TYPE_REGION, &region);
    }

    /// Of four bytes a pixel.
    cl_mem image(const cl_image_desc& shape, cl_mem_flags flags = 0, void* content = nullptr) const {
        const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
        return make(clCreateImage, context, flags, &format, &shape, content);
    }

    void launch(cl_kernel kernel, size_t items = 1, const std::vector<cl_event>& after = {}) const {
        const size_t one = 1;
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &one, static_cast<cl_uint>(after.size()),
                                     after.empty() ? nullptr : after.data(), nullptr));
    }

    void run(cl_kernel kernel, size_t items = 1) const {
        launch(kernel, items);
        CHECK(clFinish(queue));
    }

    template <class Function>
    Function extension(const char* name) const {
        return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
    }

    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
};
