// The stand-in driver's devices, contexts, streams and memory.

#include <cudaProfiler.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <cstring>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "tests/e2e/cuda/stand_in/device.h"

using namespace stand_in;

struct CUevent_st {
    std::uint64_t submitted = 0;
};

namespace {

std::atomic<std::uint32_t> lastId = 0;
thread_local std::vector<CUcontext> pushedContexts;
/// Whether each mapped range may be accessed. One thread uses it.
std::map<CUdeviceptr, bool> mappings;

void* toPointer(CUdeviceptr address) {
    return reinterpret_cast<void*>(address);
}

/// With a page after it, so that no allocation ends where another begins.
CUdeviceptr newMemory(std::size_t size, int protection = PROT_READ | PROT_WRITE) {
    return reinterpret_cast<CUdeviceptr>(
        ::mmap(nullptr, size + 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

CUcontext newContext() {
    auto* context = new CUctx_st{++lastId};
    context->defaultStream = new CUstream_st{++lastId, context};
    announce(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, context);
    return context;
}

CUresult copy(void* target, const void* source, std::size_t size, CUpti_ActivityMemcpyKind direction) {
    submit({.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .bytes = size, .direction = direction},
           [=] { std::memcpy(target, source, size); });
    waitForDevice();
    return CUDA_SUCCESS;
}

CUresult synchronise(CUpti_CallbackId event, CUstream stream) {
    waitForDevice();
    const CUpti_SynchronizeData data{currentContext, stream};
    if (tool.callBack) tool.callBack(CUPTI_CB_DOMAIN_SYNCHRONIZE, event, &data);
    return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuInit(unsigned) {
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    void* library = path ? ::dlopen(path, RTLD_NOW) : nullptr;
    if (void* start = library ? ::dlsym(library, "InitializeInjection") : nullptr)
        reinterpret_cast<int (*)()>(start)();
    if (tool.callBack) tool.callBack(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, nullptr);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
    // So that the recorder looks for libcupti.so.12, whichever toolkit is installed.
    return give(version, 12090);
}

CUresult cuDeviceGetCount(int* count) {
    return give(count, 1);
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return give(device, ordinal);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
    std::strncpy(name, "Stand-in GPU", size);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* address, int size, CUdevice) {
    std::strncpy(address, "0000:01:00.0", size);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    TRACED(cuDevicePrimaryCtxRetain, context, device);
    static CUcontext primary = newContext();
    return give(context, primary);
}

CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* options, unsigned flags, CUdevice device) {
    TRACED(cuCtxCreate, context, options, flags, device);
    return give(context, currentContext = newContext());
}

CUresult cuCtxDestroy(CUcontext context) {
    TRACED(cuCtxDestroy, context);
    announce(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, context);
    return give(&currentContext, nullptr);
}

CUresult cuCtxSetCurrent(CUcontext context) {
    TRACED(cuCtxSetCurrent, context);
    return give(&currentContext, context);
}

CUresult cuCtxGetCurrent(CUcontext* context) {
    TRACED(cuCtxGetCurrent, context);
    return give(context, currentContext);
}

CUresult cuCtxPushCurrent(CUcontext context) {
    pushedContexts.push_back(std::exchange(currentContext, context));
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
    *context = std::exchange(currentContext, pushedContexts.back());
    pushedContexts.pop_back();
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
    return give(device, 0);
}

CUresult cuCtxSynchronize() {
    TRACED_WITHOUT_PARAMETERS(cuCtxSynchronize);
    return synchronise(CUPTI_CBID_SYNCHRONIZE_CONTEXT_SYNCHRONIZED, nullptr);
}

CUresult cuProfilerStart() {
    TRACED_WITHOUT_PARAMETERS(cuProfilerStart);
    return CUDA_SUCCESS;
}

CUresult cuProfilerStop() {
    TRACED_WITHOUT_PARAMETERS(cuProfilerStop);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
    TRACED(cuStreamCreate, stream, flags);
    *stream = new CUstream_st{++lastId, currentContext};
    const CUpti_ResourceData data{currentContext, {*stream}};
    if (tool.callBack) tool.callBack(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_STREAM_CREATED, &data);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
    return give(context, resolve(stream)->context);
}

CUresult cuStreamSynchronize(CUstream stream) {
    TRACED(cuStreamSynchronize, stream);
    return synchronise(CUPTI_CBID_SYNCHRONIZE_STREAM_SYNCHRONIZED, stream);
}

CUresult cuEventCreate(CUevent* event, unsigned) {
    return give(event, new CUevent_st);
}

CUresult cuEventDestroy(CUevent event) {
    delete event;
    return CUDA_SUCCESS;
}

extern "C" CUresult cuCtxRecordEvent(CUcontext, CUevent event) {
    return give(&event->submitted, submittedCount());
}

CUresult cuEventQuery(CUevent event) {
    return hasFinished(event->submitted) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t size) {
    const cudaMalloc_v3020_params outerParameters{reinterpret_cast<void**>(address), size};
    std::optional<Call> outer;
    if (hasQuirk("runtime"))
        outer.emplace(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaMalloc_v3020, "cudaMalloc",
                      &outerParameters);
    TRACED(cuMemAlloc, address, size);
    return give(address, newMemory(size));
}

CUresult cuMemFree(CUdeviceptr address) {
    TRACED(cuMemFree, address);
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** address, std::size_t size, unsigned flags) {
    TRACED(cuMemHostAlloc, address, size, flags);
    return give(address, toPointer(newMemory(size)));
}

CUresult cuMemAddressReserve(CUdeviceptr* address, std::size_t size, std::size_t, CUdeviceptr,
                             unsigned long long) {
    return give(address, newMemory(size, PROT_NONE));
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, std::size_t size,
                     const CUmemAllocationProp* properties, unsigned long long flags) {
    TRACED(cuMemCreate, handle, size, properties, flags);
    return give(handle, newMemory(0));
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
    TRACED(cuMemRelease, handle);
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, std::size_t size, std::size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
    TRACED(cuMemMap, address, size, offset, handle, flags);
    mappings[address] = false;
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, std::size_t size) {
    TRACED(cuMemUnmap, address, size);
    return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, std::size_t size, const CUmemAccessDesc*, std::size_t) {
    for (auto& [start, isOpen] : mappings) isOpen |= start - address < size;
    ::mprotect(toPointer(address), size, PROT_READ | PROT_WRITE);
    return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
    return mappings.contains(reinterpret_cast<CUdeviceptr>(address)) ? give(handle, 0)
                                                                     : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetAccess(unsigned long long* access, const CUmemLocation*, CUdeviceptr address) {
    return give(access,
                mappings.at(address) ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE);
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void* source, std::size_t size) {
    TRACED(cuMemcpyHtoD, target, source, size);
    return copy(toPointer(target), source, size, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
}

CUresult cuMemcpyDtoH(void* target, CUdeviceptr source, std::size_t size) {
    TRACED(cuMemcpyDtoH, target, source, size);
    return copy(target, toPointer(source), size, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);
}

CUresult cuMemcpy(CUdeviceptr target, CUdeviceptr source, std::size_t size) {
    TRACED(cuMemcpy, target, source, size);
    return copy(toPointer(target), toPointer(source), size, CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);
}

CUresult cuMemsetD32(CUdeviceptr target, unsigned value, std::size_t count) {
    TRACED(cuMemsetD32, target, value, count);
    submit({.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = count * sizeof value},
           [=] { std::fill_n(static_cast<unsigned*>(toPointer(target)), count, value); });
    return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
