#include "capture/cuda/data/allocations.h"

#include <algorithm>
#include <map>

#include "capture/cuda/data/graph_memory.h"
#include "capture/cuda/data/stream_capture.h"
#include "capture/cuda/driver.h"
#include "capture/guest/array_shape.h"
#include "capture/guest/memory_map.h"
#include "capture/guest/physical_memory.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda::data {
namespace {

using guest::addressOf;
using guest::Handle;
using Callback = const CUpti_CallbackData&;

/// Memory that can go without being freed by name. Pools and mappings outlive contexts, and are not listed.
struct Owned {
    /// 0 for a variable.
    std::uint64_t size = 0;
    Time allocated = 0;
    CUcontext context = nullptr;
    /// The module or library of a variable.
    Handle code = nullptr;
    /// Where a device sees this host memory, if the program has been told of another address.
    std::uint64_t alias = 0;
};

struct Registry {
    /// By address or handle.
    std::map<std::uint64_t, Owned> owned;
};

/// By the time that a call has freed an address, another thread may have been given it.
constinit thread_local Time releaseBegan = 0;

int currentDevice() {
    const OwnWork own;
    CUdevice device = 0;
    return LANESCOPE_CU(cuCtxGetDevice)(&device) == CUDA_SUCCESS ? device : -1;
}

void add(std::uint64_t address, std::uint64_t size, MemoryKind kind, std::string_view name = {}) {
    const bool isOnDevice = kind != MemoryKind::Host && kind != MemoryKind::Managed;
    const spool::AllocationRecord record{address, size, kind, isOnDevice ? currentDevice() : -1};
    if (isNamedByHandle(kind)) {
        spool::store(record, spool::now());
    } else {
        guest::addAllocation(Api::Cuda, record, name);
    }
}

void addOwned(Callback call, std::uint64_t address, std::uint64_t size, MemoryKind kind) {
    if (address == 0) return;
    add(address, size, kind);
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().owned[address] = {size, spool::now(), call.context};
}

void remove(std::uint64_t address, const Owned& memory, Time time) {
    guest::removeAllocations(Api::Cuda, address, 1, time);
    if (memory.alias != 0) guest::removeAllocations(Api::Cuda, memory.alias, 1, time);
}

void release(std::uint64_t address) {
    if (address == 0) return;
    std::unique_lock lock(guest::registryMutex());
    auto& owned = guest::immortal<Registry>().owned;
    const auto found = owned.find(address);
    const bool isKnown = found != owned.end() && found->second.allocated <= releaseBegan;
    const Owned memory = isKnown ? owned.extract(found).mapped() : Owned();
    lock.unlock();
    remove(address, memory, releaseBegan);
}

void beginRelease(Callback) {
    releaseBegan = spool::now();
}

/// For the functions whose first parameter is the address or the handle.
void releaseFirst(Callback call) {
    release(parametersOf<cuMemFree_v2_params>(call).dptr);
}

template <class Parameters, MemoryKind Kind>
void allocate(Callback call) {
    const auto& parameters = parametersOf<Parameters>(call);
    addOwned(call, *parameters.dptr, parameters.bytesize, Kind);
}

void allocatePitched(Callback call) {
    const auto& parameters = parametersOf<cuMemAllocPitch_v2_params>(call);
    addOwned(call, *parameters.dptr, *parameters.pPitch * parameters.Height, MemoryKind::Device);
}

template <class Parameters>
void allocateOnHost(Callback call) {
    const auto& parameters = parametersOf<Parameters>(call);
    addOwned(call, addressOf(*parameters.pp), parameters.bytesize, MemoryKind::Host);
}

void registerHostMemory(Callback call) {
    const auto& parameters = parametersOf<cuMemHostRegister_v2_params>(call);
    addOwned(call, addressOf(parameters.p), parameters.bytesize, MemoryKind::Host);
}

void findHostMemoryOnDevice(Callback call) {
    const auto& parameters = parametersOf<cuMemHostGetDevicePointer_v2_params>(call);
    const std::uint64_t onHost = addressOf(parameters.p);
    if (*parameters.pdptr == onHost) return;
    std::unique_lock lock(guest::registryMutex());
    auto& owned = guest::immortal<Registry>().owned;
    const auto above = owned.upper_bound(onHost);
    if (above == owned.begin()) return;
    auto& [start, memory] = *std::prev(above);
    if (onHost - start >= memory.size || memory.alias != 0) return;
    memory.alias = *parameters.pdptr - (onHost - start);
    const spool::AllocationRecord view{memory.alias, memory.size, MemoryKind::Host, -1, start};
    lock.unlock();
    guest::addAllocation(Api::Cuda, view);
}

template <class Parameters>
void allocateFromPool(Callback call) {
    const auto& parameters = parametersOf<Parameters>(call);
    if (isCapturing(streamOf(call, parameters.hStream))) return noteMemoryNode();
    add(*parameters.dptr, parameters.bytesize, MemoryKind::Device);
}

void releaseInStream(Callback call) {
    const auto& parameters = parametersOf<cuMemFreeAsync_params>(call);
    if (isCapturing(streamOf(call, parameters.hStream))) return noteMemoryNode();
    release(parameters.dptr);
}

/// For the functions whose first parameter gets an address, and that tell no size.
void import(Callback call) {
    const auto region = askDriverAbout(*parametersOf<cuIpcOpenMemHandle_v2_params>(call).pdptr);
    if (region) addOwned(call, region->address, region->size, MemoryKind::Device);
}

void createPhysical(Callback call) {
    const auto& parameters = parametersOf<cuMemCreate_params>(call);
    const CUmemLocation& place = parameters.prop->location;
    guest::createPhysical(*parameters.handle, parameters.size,
                          place.type == CU_MEM_LOCATION_TYPE_DEVICE ? place.id : -1);
}

void retainPhysical(Callback call) {
    guest::retainPhysical(*parametersOf<cuMemRetainAllocationHandle_params>(call).handle);
}

void releasePhysical(Callback call) {
    guest::releasePhysical(parametersOf<cuMemRelease_params>(call).handle);
}

void map(Callback call) {
    const auto& parameters = parametersOf<cuMemMap_params>(call);
    guest::mapPhysical(Api::Cuda, parameters.ptr, parameters.size, parameters.handle, parameters.offset);
}

void unmap(Callback call) {
    const auto& parameters = parametersOf<cuMemUnmap_params>(call);
    guest::unmapPhysical(Api::Cuda, parameters.ptr, parameters.size, releaseBegan);
}

void addArray(Callback call, Handle handle, const CUDA_ARRAY3D_DESCRIPTOR& array, unsigned levels = 1) {
    const std::uint64_t elementBytes = array.NumChannels * guest::ArrayShape::bytesOfFormat(array.Format);
    const guest::ArrayShape shape{array.Width, array.Height, array.Depth, elementBytes, array.Flags, levels};
    addOwned(call, addressOf(handle), shape.bytes(), MemoryKind::Array);
}

void createArray(Callback call) {
    const auto& [handle, array] = parametersOf<cuArrayCreate_v2_params>(call);
    addArray(call, *handle, {array->Width, array->Height, 0, array->Format, array->NumChannels});
}

void createVolume(Callback call) {
    const auto& [handle, array] = parametersOf<cuArray3DCreate_v2_params>(call);
    addArray(call, *handle, *array);
}

void createMipmaps(Callback call) {
    const auto& [handle, array, levels] = parametersOf<cuMipmappedArrayCreate_params>(call);
    addArray(call, *handle, *array, levels);
}

/// The program need not have asked for the size, and may have no context in which to ask about the address.
template <class Code>
std::size_t askSizeOf(const char* lookup, Code code, const char* name) {
    const OwnWork own;
    CUdeviceptr address = 0;
    std::size_t size = 0;
    auto* const ask = driverFunction<CUresult(CUdeviceptr*, std::size_t*, Code, const char*)>(lookup);
    return ask && ask(&address, &size, code, name) == CUDA_SUCCESS ? size : 0;
}

/// The runtime looks a variable up each time that the program names it.
template <class Parameters, MemoryKind Kind>
void findVariable(Callback call) {
    const auto& [address, sizeIfAsked, code, name] = parametersOf<Parameters>(call);
    if (!address) return;
    // A managed variable is shared by all contexts.
    const Owned variable{0, spool::now(), Kind == MemoryKind::Global ? call.context : nullptr, code};
    std::unique_lock lock(guest::registryMutex());
    const bool isNew = guest::immortal<Registry>().owned.try_emplace(*address, variable).second;
    lock.unlock();
    if (isNew)
        add(*address, sizeIfAsked ? *sizeIfAsked : askSizeOf(call.functionName, code, name), Kind, name);
}

void unloadCode(Callback call) {
    releaseOwnedBy(parametersOf<cuModuleUnload_params>(call).hmod);
}

constexpr Watch kWatches[] = {
    {CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, allocate<cuMemAlloc_v2_params, MemoryKind::Device>},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged, allocate<cuMemAllocManaged_params, MemoryKind::Managed>},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocPitch_v2, allocatePitched},
    {CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, releaseFirst, beginRelease},

    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocHost_v2, allocateOnHost<cuMemAllocHost_v2_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuMemHostAlloc, allocateOnHost<cuMemHostAlloc_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuMemFreeHost, releaseFirst, beginRelease},
    {CUPTI_DRIVER_TRACE_CBID_cuMemHostRegister_v2, registerHostMemory},
    {CUPTI_DRIVER_TRACE_CBID_cuMemHostUnregister, releaseFirst, beginRelease},
    {CUPTI_DRIVER_TRACE_CBID_cuMemHostGetDevicePointer_v2, findHostMemoryOnDevice},

    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync, allocateFromPool<cuMemAllocAsync_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync_ptsz, allocateFromPool<cuMemAllocAsync_ptsz_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync, allocateFromPool<cuMemAllocFromPoolAsync_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync_ptsz,
     allocateFromPool<cuMemAllocFromPoolAsync_ptsz_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync, releaseInStream, beginRelease},
    {CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync_ptsz, releaseInStream, beginRelease},

    {CUPTI_DRIVER_TRACE_CBID_cuIpcOpenMemHandle, import},
    {CUPTI_DRIVER_TRACE_CBID_cuIpcOpenMemHandle_v2, import},
    {CUPTI_DRIVER_TRACE_CBID_cuIpcCloseMemHandle, releaseFirst, beginRelease},
    {CUPTI_DRIVER_TRACE_CBID_cuMemPoolImportPointer, import},
    {CUPTI_DRIVER_TRACE_CBID_cuExternalMemoryGetMappedBuffer, import},

    {CUPTI_DRIVER_TRACE_CBID_cuMemCreate, createPhysical},
    {CUPTI_DRIVER_TRACE_CBID_cuMemRetainAllocationHandle, retainPhysical},
    {CUPTI_DRIVER_TRACE_CBID_cuMemRelease, nullptr, releasePhysical},
    {CUPTI_DRIVER_TRACE_CBID_cuMemMap, map},
    {CUPTI_DRIVER_TRACE_CBID_cuMemUnmap, unmap, beginRelease},

    {CUPTI_DRIVER_TRACE_CBID_cuArrayCreate_v2, createArray},
    {CUPTI_DRIVER_TRACE_CBID_cuArray3DCreate_v2, createVolume},
    {CUPTI_DRIVER_TRACE_CBID_cuArrayDestroy, releaseFirst, beginRelease},
    {CUPTI_DRIVER_TRACE_CBID_cuMipmappedArrayCreate, createMipmaps},
    {CUPTI_DRIVER_TRACE_CBID_cuMipmappedArrayDestroy, releaseFirst, beginRelease},

    {CUPTI_DRIVER_TRACE_CBID_cuModuleGetGlobal_v2,
     findVariable<cuModuleGetGlobal_v2_params, MemoryKind::Global>},
    {CUPTI_DRIVER_TRACE_CBID_cuLibraryGetGlobal, findVariable<cuLibraryGetGlobal_params, MemoryKind::Global>},
    {CUPTI_DRIVER_TRACE_CBID_cuLibraryGetManaged,
     findVariable<cuLibraryGetManaged_params, MemoryKind::Managed>},
    {CUPTI_DRIVER_TRACE_CBID_cuModuleUnload, nullptr, unloadCode},
    {CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload, nullptr, unloadCode},
};

}  // namespace

Watches allocationWatches() {
    return kWatches;
}

void releaseOwnedBy(Handle owner) {
    if (!owner) return;
    std::vector<std::pair<std::uint64_t, Owned>> gone;
    {
        const std::lock_guard lock(guest::registryMutex());
        std::erase_if(guest::immortal<Registry>().owned, [&](const auto& entry) {
            const bool goes = entry.second.context == owner || entry.second.code == owner;
            if (goes) gone.emplace_back(entry);
            return goes;
        });
    }
    const Time time = spool::now();
    for (const auto& [address, memory] : gone) remove(address, memory, time);
}

std::vector<CUcontext> contextsInUse() {
    std::vector<CUcontext> contexts;
    const std::lock_guard lock(guest::registryMutex());
    for (const auto& [address, memory] : guest::immortal<Registry>().owned) {
        if (memory.context && std::ranges::find(contexts, memory.context) == contexts.end())
            contexts.push_back(memory.context);
    }
    return contexts;
}

std::optional<spool::DumpedRegion> askDriverAbout(std::uint64_t address) {
    const OwnWork own;
    CUdeviceptr base = 0;
    std::size_t size = 0;
    if (LANESCOPE_CU(cuMemGetAddressRange)(&base, &size, address) != CUDA_SUCCESS) return std::nullopt;
    return spool::DumpedRegion{base, size};
}

}  // namespace lanescope::cuda::data
