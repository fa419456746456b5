#include <algorithm>
#include <array>
#include <cstring>

#include "capture/replay/opencl_parts.h"

namespace lanescope::replaying {
namespace {

constexpr std::array<std::size_t, 3> kOrigin{};

std::array<std::size_t, 3> extentOf(const ImageLayout& image) {
    const auto atLeastOne = [](std::uint64_t size) { return std::max<std::size_t>(size, 1); };
    if (image.height == 0) return {image.width, atLeastOne(image.layers), 1};
    return {image.width, image.height, atLeastOne(std::max(image.depth, image.layers))};
}

}  // namespace

OpenClMemory::OpenClMemory(const SavedLaunch& saved, const OpenClDevice& on) : m_saved(saved), m_on(on) {
    for (const DumpRegion& region : saved.regions) {
        const Allocation& allocation = region.allocation;
        if (isNamedByHandle(allocation.kind)) continue;
        // The spare bytes keep one's end from being the next one's start.
        void* memory = CL(clSVMAlloc)(on.context, CL_MEM_READ_WRITE, allocation.size + 1, 0);
        if (memory == nullptr)
            throw Error("The device gives no shared virtual memory for " + describeAllocation(allocation) +
                        '.');
        m_relocation.add(allocation.address, reinterpret_cast<std::uintptr_t>(m_shared.emplace_back(memory)),
                         allocation.size);
    }
    for (const DumpRegion& region : saved.regions) {
        if (isNamedByHandle(region.allocation.kind)) create(region.allocation);
    }
}

void* OpenClMemory::sharedAt(std::uint64_t recorded) const {
    return reinterpret_cast<void*>(m_relocation.actual(recorded));
}

cl_mem OpenClMemory::objectOf(std::uint64_t handle) const {
    const auto found = m_objects.find(handle);
    return found != m_objects.end() ? found->second : nullptr;
}

cl_mem OpenClMemory::create(const Allocation& allocation) {
    // A damaged file could make an object its own ancestor, so it is entered first.
    if (const auto [known, isNew] = m_objects.try_emplace(allocation.address); !isNew) return known->second;
    const auto& all = m_saved.launch.allocations;
    const auto owner = std::ranges::find(all, allocation.parent, &Allocation::address);
    cl_mem parent = owner != all.end() && isNamedByHandle(owner->kind) ? create(*owner) : nullptr;
    void* shared = parent == nullptr && allocation.parent != 0
                       ? sharedAt(allocation.parent + allocation.offset)
                       : nullptr;
    if (reinterpret_cast<std::uintptr_t>(shared) == allocation.parent + allocation.offset) shared = nullptr;

    cl_int status = CL_SUCCESS;
    cl_mem object = nullptr;
    if (allocation.kind == MemoryKind::Image) {
        object = createImage(allocation, parent, status);
    } else if (parent != nullptr) {
        const cl_buffer_region part{allocation.offset, allocation.size};
        object = CL(clCreateSubBuffer)(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &status);
    } else {
        object = CL(clCreateBuffer)(m_on.context, shared != nullptr ? CL_MEM_USE_HOST_PTR : CL_MEM_READ_WRITE,
                                    allocation.size, shared, &status);
    }
    checkOpenCl(status, "make " + describeAllocation(allocation));
    return m_objects[allocation.address] = object;
}

cl_mem OpenClMemory::createImage(const Allocation& allocation, cl_mem parent, cl_int& status) const {
    const ImageLayout& image = allocation.image;
    const auto [width, height, depth] = extentOf(image);
    if (width * height * depth * image.pixelBytes != allocation.size)
        throw Error("The capture is damaged: the shape of " + describeAllocation(allocation) +
                    " is not its size.");
    const cl_image_format format{image.channelOrder, image.channelType};
    cl_image_desc shape{image.type,   image.width,
                        image.height, image.depth,
                        image.layers, parent != nullptr && image.height != 0 ? image.rowPitch : 0};
    shape.buffer = parent;
    return CL(clCreateImage)(m_on.context, parent != nullptr ? 0 : CL_MEM_READ_WRITE, &format, &shape,
                             nullptr, &status);
}

void OpenClMemory::restore() {
    for (const DumpRegion& region : m_saved.regions) {
        const Allocation& allocation = region.allocation;
        cl_mem object = objectOf(allocation.address);
        const std::string doing = "write " + describeAllocation(allocation);
        if (allocation.kind == MemoryKind::Image) {
            m_pixels.resize(allocation.size);
            m_saved.readBlob(region.before, 0, m_pixels);
            checkOpenCl(CL(clEnqueueWriteImage)(m_on.queue, object, CL_TRUE, kOrigin.data(),
                                                extentOf(allocation.image).data(), 0, 0, m_pixels.data(), 0,
                                                nullptr, nullptr),
                        doing);
            continue;
        }
        m_relocation.forEachInputPiece(m_saved, region, [&](std::uint64_t offset, ByteView piece) {
            checkOpenCl(
                object != nullptr
                    ? CL(clEnqueueWriteBuffer)(m_on.queue, object, CL_TRUE, offset, piece.size(),
                                               piece.data(), 0, nullptr, nullptr)
                    : CL(clEnqueueSVMMemcpy)(m_on.queue, CL_TRUE, sharedAt(allocation.address + offset),
                                             piece.data(), piece.size(), 0, nullptr, nullptr),
                doing);
        });
    }
}

void OpenClMemory::read(std::size_t region, std::uint64_t offset, std::span<std::byte> into) {
    const Allocation& allocation = m_saved.regions[region].allocation;
    cl_mem object = objectOf(allocation.address);
    const std::string doing = "read " + describeAllocation(allocation);
    if (allocation.kind == MemoryKind::Image) {
        if (offset == 0) {
            m_pixels.resize(allocation.size);
            checkOpenCl(CL(clEnqueueReadImage)(m_on.queue, object, CL_TRUE, kOrigin.data(),
                                               extentOf(allocation.image).data(), 0, 0, m_pixels.data(), 0,
                                               nullptr, nullptr),
                        doing);
        }
        std::memcpy(into.data(), &m_pixels.at(offset), into.size());
        return;
    }
    checkOpenCl(object != nullptr ? CL(clEnqueueReadBuffer)(m_on.queue, object, CL_TRUE, offset, into.size(),
                                                            into.data(), 0, nullptr, nullptr)
                                  : CL(clEnqueueSVMMemcpy)(m_on.queue, CL_TRUE, into.data(),
                                                           sharedAt(allocation.address + offset), into.size(),
                                                           0, nullptr, nullptr),
                doing);
    m_relocation.toRecorded(into);
}

}  // namespace lanescope::replaying
