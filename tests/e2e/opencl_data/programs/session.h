#pragma once

#include "tests/e2e/opencl/programs/setting.h"

template <class... Values>
void setArguments(cl_kernel kernel, const Values&... values) {
    cl_uint index = 0;
    (CHECK(clSetKernelArg(kernel, index++, sizeof(Values), &values)), ...);
}

/// A context and a queue, with no program yet.
struct Session {
    Session() {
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
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &kOneItem,
                                     static_cast<cl_uint>(after.size()),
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

    cl_platform_id platform = testPlatform();
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
};
