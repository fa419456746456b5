// A driver that runs nothing. It has two platforms, with two devices and with one, which tell their PCI
// addresses in the three ways that there are. It works behind a loader, and without one.

#include <array>
#include <cstring>
#include <string_view>

#include "capture/opencl/query.h"
// It needs the settings that the header above makes.
#include <CL/cl_icd.h>

namespace {

using lanescope::opencl::answerQuery;

cl_icd_dispatch dispatch;

}  // namespace

struct _cl_platform_id {
    const cl_icd_dispatch* table;
    const char* name;
};

struct _cl_device_id {
    const cl_icd_dispatch* table;
    cl_platform_id platform;
    const char* name;
    const char* extensions;
};

namespace {

std::array<_cl_platform_id, 2> allPlatforms{{{&dispatch, "Paper A"}, {&dispatch, "Paper B"}}};
std::array<_cl_device_id, 3> devices{
    {{&dispatch, &allPlatforms[0], "Khronos card", "cl_khr_pci_bus_info"},
     {&dispatch, &allPlatforms[0], "NVIDIA card", "cl_nv_device_attribute_query"},
     {&dispatch, &allPlatforms[1], "AMD card", "cl_amd_device_attribute_query"}}};

struct Answer {
    size_t room;
    void* value;
    size_t* size;

    cl_int operator()(const char* text) const {
        return answerQuery(std::as_bytes(std::span(text, std::strlen(text) + 1)), room, value, size);
    }
    cl_int operator()(const auto& data) const {
        return answerQuery(std::as_bytes(std::span(&data, 1)), room, value, size);
    }
};

cl_int getPlatforms(cl_uint room, cl_platform_id* found, cl_uint* count) {
    for (cl_uint i = 0; found && i < room && i < allPlatforms.size(); ++i) found[i] = &allPlatforms[i];
    if (count) *count = allPlatforms.size();
    return CL_SUCCESS;
}

cl_int getPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                       size_t* size) {
    const Answer answer{room, value, size};
    if (name == CL_PLATFORM_EXTENSIONS) return answer("cl_khr_icd");
    return answer(name == CL_PLATFORM_VERSION ? "OpenCL 3.0" : platform->name);
}

cl_int getDevices(cl_platform_id platform, cl_device_type, cl_uint room, cl_device_id* found,
                  cl_uint* count) {
    cl_uint number = 0;
    for (_cl_device_id& device : devices) {
        if (device.platform == platform && number++ < room) found[number - 1] = &device;
    }
    if (count) *count = number;
    return CL_SUCCESS;
}

cl_int getDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
    const Answer answer{room, value, size};
    switch (name) {
    case CL_DEVICE_NAME: return answer(device->name);
    case CL_DEVICE_EXTENSIONS: return answer(device->extensions);
    case CL_DEVICE_PLATFORM: return answer(device->platform);
    case CL_DRIVER_VERSION: return answer("1.2.3");
    case CL_DEVICE_PCI_BUS_INFO_KHR: return answer(cl_device_pci_bus_info_khr{1, 0xa2, 3, 4});
    case 0x4008: return answer(cl_uint{0x5e});
    case 0x4009: return answer(cl_uint{2 << 3 | 1});
    case CL_DEVICE_TOPOLOGY_AMD: return answer(std::array<cl_uint, 6>{1, 0, 0, 0, 0, 0x0007c300});
    default: return CL_INVALID_VALUE;
    }
}

template <int Platform>
cl_int terminate(cl_context) {
    return Platform == 0 ? CL_INVALID_CONTEXT : CL_INVALID_OPERATION;
}

template <int Platform>
long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    return Platform + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + j;
}

void* findForPlatform(cl_platform_id platform, const char* name) {
    const std::string_view wanted = name;
    const bool first = platform == allPlatforms.data();
    if (wanted == "clTerminateContextKHR")
        return reinterpret_cast<void*>(first ? terminate<0> : terminate<1>);
    return wanted == "clSumPAPER" ? reinterpret_cast<void*>(first ? sum<0> : sum<1>) : nullptr;
}

void* find(const char* name) {
    dispatch.clGetPlatformInfo = getPlatformInfo;
    dispatch.clGetDeviceIDs = getDevices;
    dispatch.clGetDeviceInfo = getDeviceInfo;
    dispatch.clGetExtensionFunctionAddressForPlatform = findForPlatform;
    return std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(getPlatforms)
                                                              : nullptr;
}

}  // namespace

// The build gives them default visibility.
cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
    return getPlatforms(num_entries, platforms, num_platforms);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void* param_value, size_t* param_value_size_ret) {
    return getPlatformInfo(platform, param_name, param_value_size, param_value, param_value_size_ret);
}

void* clGetExtensionFunctionAddress(const char* func_name) {
    return find(func_name);
}

/// It also stands in for NCCL, with a function that refuses every call.
extern "C" int ncclAllGather(const void*, void*, size_t, int, void*, void*) {
    return 1;
}
