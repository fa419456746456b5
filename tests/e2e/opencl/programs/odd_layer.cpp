// A layer that makes PoCL behave as other drivers do. $ODDITY says how:
//
//     own-clock     the device's clock is far from the host's, runs fast, and is once set back
//     lies          of each four commands, one ends before it starts, one has no times, one ends in an hour
//     no-queued     the queued and submitted times are 0
//     complains     a read that is refused goes to the context's error callback
//     new-buffers   command buffers have the later form, and take updates (which change nothing)

#include <cstring>
#include <map>
#include <mutex>
#include <string_view>

#include "tests/e2e/opencl/programs/command_buffer_forms.h"
// It needs the settings that the header above makes.
#include <CL/cl_icd.h>

namespace {

const cl_icd_dispatch* next;
cl_icd_dispatch own;
std::string_view oddity;
AddCopyEarly* addCopy;
AddKernel* addKernel;
CreateBuffer* createBuffer;
lanescope::opencl::cl_error_callback onError;
void* errorData;

/// Counts from 0. The scenarios keep their events, so no handle comes twice.
std::size_t numberOf(cl_event event) {
    static std::mutex mutex;
    static auto& numbers = *new std::map<cl_event, std::size_t>;
    const std::lock_guard lock(mutex);
    return numbers.try_emplace(event, numbers.size()).first->second;
}

cl_int getProfilingInfo(cl_event event, cl_profiling_info name, size_t room, void* value, size_t* size) {
    const cl_int status = next->clGetEventProfilingInfo(event, name, room, value, size);
    if (status != CL_SUCCESS) return status;
    cl_ulong& time = *static_cast<cl_ulong*>(value);
    const std::size_t number = numberOf(event);
    if (oddity == "own-clock") time += time / 4000 + (number < 32 ? 0xf000'0000'0000'0000 : 12345);
    if (oddity == "no-queued" && name < CL_PROFILING_COMMAND_START) time = 0;
    if (oddity == "lies") {
        if (number % 4 == 1 && name == CL_PROFILING_COMMAND_END) time -= 1'000'000'000;
        if (number % 4 == 2) return CL_PROFILING_INFO_NOT_AVAILABLE;
        if (number % 4 == 3 && name == CL_PROFILING_COMMAND_END) time += 3'600'000'000'000;
    }
    return status;
}

cl_context createContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                         lanescope::opencl::cl_error_callback notify, void* data, cl_int* status) {
    onError = notify;
    errorData = data;
    return next->clCreateContext(properties, count, devices, notify, data, status);
}

cl_int readBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                  void* into, cl_uint count, const cl_event* after, cl_event* event) {
    const cl_int status =
        next->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, into, count, after, event);
    if (status != CL_SUCCESS && onError) onError("refused", nullptr, 0, errorData);
    return status;
}

cl_int getDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value, size_t* size) {
    if (name != CL_DEVICE_EXTENSIONS_WITH_VERSION)
        return next->clGetDeviceInfo(device, name, room, value, size);
    const cl_name_version extensions[] = {
        {CL_MAKE_VERSION(0, 9, 5), "cl_khr_command_buffer"},
        {CL_MAKE_VERSION(0, 9, 3), "cl_khr_command_buffer_mutable_dispatch"}};
    if (value) std::memcpy(value, extensions, std::min(room, sizeof extensions));
    if (size) *size = sizeof extensions;
    return CL_SUCCESS;
}

cl_int addCopyInNewForm(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties*,
                        cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset, size_t size,
                        cl_uint count, const cl_uint* after, cl_uint* point, cl_mutable_command_khr* handle) {
    return addCopy(buffer, queue, from, to, fromOffset, toOffset, size, count, after, point, handle);
}

cl_int addMutableKernel(cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties*,
                        cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
                        const size_t* local, cl_uint count, const cl_uint* after, cl_uint* point,
                        cl_mutable_command_khr* handle) {
    *handle = reinterpret_cast<cl_mutable_command_khr>(new char);
    return addKernel(buffer, queue, nullptr, kernel, dimensions, offset, global, local, count, after, point,
                     nullptr);
}

cl_command_buffer_khr createMutableBuffer(cl_uint count, const cl_command_queue* queues, const cl_properties*,
                                          cl_int* status) {
    return createBuffer(count, queues, nullptr, status);
}

cl_int update(cl_command_buffer_khr, cl_uint, const cl_uint*, const void**) {
    return CL_SUCCESS;
}

void* findExtension(cl_platform_id platform, const char* name) {
    void* address = next->clGetExtensionFunctionAddressForPlatform(platform, name);
    const std::string_view wanted = name;
    if (wanted == "clCreateCommandBufferKHR") {
        createBuffer = reinterpret_cast<CreateBuffer*>(address);
        return reinterpret_cast<void*>(createMutableBuffer);
    }
    if (wanted == "clCommandCopyBufferKHR") {
        addCopy = reinterpret_cast<AddCopyEarly*>(address);
        return reinterpret_cast<void*>(addCopyInNewForm);
    }
    if (wanted == "clCommandNDRangeKernelKHR") {
        addKernel = reinterpret_cast<AddKernel*>(address);
        return reinterpret_cast<void*>(addMutableKernel);
    }
    return wanted == "clUpdateMutableCommandsKHR" ? reinterpret_cast<void*>(update) : address;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_uint, size_t, void* version, size_t*) {
    *static_cast<cl_uint*>(version) = 100;
    return CL_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint, const cl_icd_dispatch* target,
                                                             cl_uint* count, const cl_icd_dispatch** table) {
    next = target;
    oddity = std::getenv("ODDITY");
    own.clGetEventProfilingInfo = getProfilingInfo;
    if (oddity == "complains") {
        own.clCreateContext = createContext;
        own.clEnqueueReadBuffer = readBuffer;
    }
    if (oddity == "new-buffers") {
        own.clGetDeviceInfo = getDeviceInfo;
        own.clGetExtensionFunctionAddressForPlatform = findExtension;
    }
    *count = sizeof own / sizeof(void*);
    *table = &own;
    return CL_SUCCESS;
}
