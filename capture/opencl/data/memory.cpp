#include "capture/opencl/data/memory.h"

#include <algorithm>
#include <map>

#include "capture/guest/handle.h"
#include "capture/guest/memory_map.h"
#include "capture/guest/process.h"
#include "capture/opencl/data/hooks.h"
#include "capture/opencl/devices.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

using guest::addressOf;

struct Memory {
    /// Tells the object that has a handle now from earlier ones. NVIDIA's driver reports the end of an object
    /// after it may have given its handle to the next.
    std::map<cl_mem, std::uintptr_t> serials;
    std::uintptr_t lastSerial = 0;
    /// By handle, and only with --dump.
    std::map<std::uint64_t, spool::DumpedRegion> objects;
    /// The program's references to objects whose end the driver will not report.
    std::map<cl_mem, int> references;
    /// A buffer may be made over any of this.
    guest::Regions svm;
};

/// Spares the usual clReleaseMemObject the lock.
constinit std::atomic<bool> countsReferences = false;

/// A null `serial` stands for the object that has the handle now.
void release(cl_mem object, void* serial) {
    guest::carefully([&] {
        const std::scoped_lock lock(guest::registryMutex());
        Memory& memory = guest::immortal<Memory>();
        const auto known = memory.serials.find(object);
        if (known == memory.serials.end() || (serial != nullptr && addressOf(serial) != known->second))
            return;
        memory.serials.erase(known);
        memory.objects.erase(addressOf(object));
        spool::store(spool::ReleaseRecord{addressOf(object), 1}, spool::now());
    });
}

/// From now on, a report of an earlier object's end is ignored.
void* takeOverHandle(const spool::AllocationRecord& record, cl_mem object) {
    const std::scoped_lock lock(guest::registryMutex());
    Memory& memory = guest::immortal<Memory>();
    if (spool::recording()->settings.dump)
        memory.objects[record.address] = {record.address, record.size, record.kind};
    return reinterpret_cast<void*>(memory.serials[object] = ++memory.lastSerial);
}

/// An object outlives the program's last release for as long as commands and views use it.
void watchForEnd(cl_mem object, cl_mem_object_type type, void* serial) {
    const guest::OwnCalls own;
    // PoCL accepts a callback for an image over a buffer, and never makes it.
    if (type != CL_MEM_OBJECT_IMAGE1D_BUFFER &&
        real::clSetMemObjectDestructorCallback(object, release, serial) == CL_SUCCESS)
        return;
    const std::scoped_lock lock(guest::registryMutex());
    guest::immortal<Memory>().references[object] = 1;
    countsReferences = true;
}

void findSvmBeneath(cl_mem buffer, spool::AllocationRecord& record) {
    const auto pointer = query<void*>(real::clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR).value_or(nullptr);
    if (pointer == nullptr) return;
    const std::scoped_lock lock(guest::registryMutex());
    const guest::Region* svm = guest::findRegion(guest::immortal<Memory>().svm, addressOf(pointer));
    if (svm == nullptr || addressOf(pointer) - svm->address == svm->size) return;
    record.parent = svm->address;
    record.offset = addressOf(pointer) - svm->address;
}

}  // namespace

std::optional<spool::DumpedRegion> findMemoryObject(std::uint64_t handle) {
    const std::scoped_lock lock(guest::registryMutex());
    const auto& objects = guest::immortal<Memory>().objects;
    const auto found = objects.find(handle);
    return found == objects.end() ? std::nullopt : std::optional(found->second);
}

ImageLayout layoutOf(cl_mem image) {
    const auto ask = [&](cl_image_info name) {
        return query<size_t>(real::clGetImageInfo, image, name).value_or(0);
    };
    const auto format =
        query<cl_image_format>(real::clGetImageInfo, image, CL_IMAGE_FORMAT).value_or(cl_image_format{});
    const cl_mem_object_type type =
        query<cl_mem_object_type>(real::clGetMemObjectInfo, image, CL_MEM_TYPE).value_or(0);
    // Drivers give 0, 1 or what the program left there for an extent that the image does not have.
    const bool hasLayers = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const bool hasRows =
        type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
    return {.type = type,
            .channelOrder = format.image_channel_order,
            .channelType = format.image_channel_data_type,
            .pixelBytes = static_cast<std::uint32_t>(ask(CL_IMAGE_ELEMENT_SIZE)),
            .width = ask(CL_IMAGE_WIDTH),
            .height = hasRows ? ask(CL_IMAGE_HEIGHT) : 0,
            .depth = type == CL_MEM_OBJECT_IMAGE3D ? ask(CL_IMAGE_DEPTH) : 0,
            .layers = hasLayers ? ask(CL_IMAGE_ARRAY_SIZE) : 0,
            .rowPitch = ask(CL_IMAGE_ROW_PITCH)};
}

void NewMemoryObject::after(guest::Call& call) const {
    const auto object = returned<cl_mem>(call);
    const auto ask = real::clGetMemObjectInfo;
    const auto type = object == nullptr ? std::nullopt : query<cl_mem_object_type>(ask, object, CL_MEM_TYPE);
    if (!type) return;
    spool::AllocationRecord record{
        .address = addressOf(object),
        .size = query<size_t>(ask, object, CL_MEM_SIZE).value_or(0),
        .kind = MemoryKind::Pipe,
        .parent = addressOf(query<cl_mem>(ask, object, CL_MEM_ASSOCIATED_MEMOBJECT).value_or(nullptr))};
    ImageLayout image;
    std::string_view tail;
    if (type == CL_MEM_OBJECT_BUFFER && record.parent != 0) {
        record.kind = MemoryKind::SubBuffer;
        record.offset = query<size_t>(ask, object, CL_MEM_OFFSET).value_or(0);
    } else if (type == CL_MEM_OBJECT_BUFFER) {
        record.kind = MemoryKind::Buffer;
        findSvmBeneath(object, record);
    } else if (type != CL_MEM_OBJECT_PIPE) {
        image = layoutOf(object);
        tail = asText(std::as_bytes(std::span(&image, 1)));
        record.kind = MemoryKind::Image;
        record.size = image.pixelBytes;
        for (const std::uint64_t extent : {image.width, image.height, image.depth, image.layers})
            record.size *= std::max<std::uint64_t>(extent, 1);
        if (record.parent == 0)
            record.parent =
                addressOf(query<cl_mem>(real::clGetImageInfo, object, CL_IMAGE_BUFFER).value_or(nullptr));
    }
    void* serial = takeOverHandle(record, object);
    spool::store(record, spool::now(), tail);
    watchForEnd(object, *type, serial);
}

void CountMemoryObject::before(guest::Call& /*call*/) const {
    if (!countsReferences.load(std::memory_order_relaxed)) return;
    {
        const std::scoped_lock lock(guest::registryMutex());
        auto& references = guest::immortal<Memory>().references;
        const auto found = references.find(memory);
        if (found == references.end()) return;
        found->second += change;
        if (found->second > 0) return;
        references.erase(found);
    }
    release(memory, nullptr);
}

void NewSharedMemory::after(guest::Call& call) const {
    const std::uint64_t address = call.result();
    guest::addAllocation(Api::OpenCl,
                         {address, size, kind, device == nullptr ? -1 : deviceOf(device).ordinal});
    if (address == 0 || kind != MemoryKind::Svm) return;
    const std::scoped_lock lock(guest::registryMutex());
    guest::immortal<Memory>().svm[address] = {{address, size}, false, spool::now()};
}

void FreeSharedMemory::before(guest::Call& /*call*/) {
    began = spool::now();
}

void FreeSharedMemory::after(guest::Call& /*call*/) const {
    for (const void* pointer : std::span(pointers, pointers == nullptr ? 0 : count)) {
        if (pointer == nullptr) continue;
        guest::removeAllocations(Api::OpenCl, addressOf(pointer), 1, began);
        const std::scoped_lock lock(guest::registryMutex());
        guest::Regions& svm = guest::immortal<Memory>().svm;
        if (const auto found = svm.find(addressOf(pointer));
            found != svm.end() && found->second.allocated <= began)
            svm.erase(found);
    }
}

}  // namespace lanescope::opencl::data
