#pragma once

// OpenCL through its loader, which is opened only once it is needed.

#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <memory>
#include <string_view>

#include "capture/runtimes/library.h"

/// The loader's function of that name, which is looked up once.
#define CL(name)                                                                                          \
    [] {                                                                                                  \
        static auto* const found = ::lanescope::runtimes::openClLoader().function<decltype(name)>(#name); \
        return found;                                                                                     \
    }()

namespace lanescope::runtimes {

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Throws Error if it is not installed.
const Library& openClLoader();

/// Throws Error unless the status is success. `remedy` follows where memory has run out.
void checkOpenCl(cl_int status, std::string_view doing, std::string_view remedy = {});

/// Those of all platforms. Throws Error if there is none.
std::vector<cl_device_id> openClDevices();
std::string nameOf(cl_device_id device);
std::string buildLogOf(cl_program program, cl_device_id device);
/// Throws Error, with the log.
Owned<cl_program> buildSource(cl_context context, cl_device_id device, const std::string& source);

}  // namespace lanescope::runtimes
