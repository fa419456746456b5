#include "capture/runtimes/opencl_loader.h"

#include <fmt/core.h>

#include <array>

#include "core/base/strings.h"

namespace lanescope::runtimes {

const Library& openClLoader() {
    static const Library library({"libOpenCL.so.1", "libOpenCL.so"},
                                 "OpenCL's loader (libOpenCL.so.1) is not installed.");
    return library;
}

void checkOpenCl(cl_int status, std::string_view doing, std::string_view remedy) {
    if (status == CL_SUCCESS) return;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
        throw Error(
            fmt::format("OpenCL failed to {}, for lack of memory{} (error {}).", doing, remedy, status));
    throw Error(fmt::format("OpenCL failed to {} (error {}).", doing, status));
}

std::vector<cl_device_id> openClDevices() {
    constexpr cl_uint kMost = 256;
    std::vector<cl_platform_id> platforms(kMost);
    cl_uint count = 0;
    CL(clGetPlatformIDs)(kMost, platforms.data(), &count);
    platforms.resize(std::min(count, kMost));
    std::vector<cl_device_id> all;
    for (cl_platform_id platform : platforms) {
        std::array<cl_device_id, kMost> devices{};
        if (CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, kMost, devices.data(), &count) == CL_SUCCESS)
            all.insert(all.end(), devices.begin(), devices.begin() + std::min(count, kMost));
    }
    if (all.empty()) throw Error("OpenCL finds no device; install a driver, such as PoCL for the CPU.");
    return all;
}

std::string nameOf(cl_device_id device) {
    std::array<char, 1024> name{};
    CL(clGetDeviceInfo)(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
    return std::string(trimmed(name.data()));
}

std::string buildLogOf(cl_program program, cl_device_id device) {
    std::size_t size = 0;
    CL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    CL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    return std::string(trimmed(std::string_view(log).substr(0, log.find('\0'))));
}

Owned<cl_program> buildSource(cl_context context, cl_device_id device, const std::string& source) {
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    Owned<cl_program> program(CL(clCreateProgramWithSource)(context, 1, &text, nullptr, &status),
                              CL(clReleaseProgram));
    checkOpenCl(status, "take the kernels' source");
    if (CL(clBuildProgram)(program.get(), 1, &device, "-w", nullptr, nullptr) != CL_SUCCESS)
        throw Error("OpenCL could not compile the kernels: " + buildLogOf(program.get(), device));
    return program;
}

}  // namespace lanescope::runtimes
