#include "capture/opencl/data/memory_reader.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "capture/opencl/data/driver.h"
#include "capture/opencl/data/memory.h"
#include "capture/opencl/data/user_events.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "core/base/error.h"
#include "opencl_functions.h"

namespace lanescope::opencl::data {
namespace {

constexpr Time kSecond = 1'000'000'000;

cl_int statusOf(cl_event event) {
    return query<cl_int>(real::clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS)
        .value_or(CL_INVALID_EVENT);
}

}  // namespace

bool waitFor(cl_event event, Time limit) {
    const Time start = spool::now();
    for (useconds_t pause = 20; statusOf(event) > CL_COMPLETE; pause = std::min(pause * 2, 1000U)) {
        if (spool::now() - start > limit) return false;
        ::usleep(pause);
    }
    return true;
}

MemoryReader::MemoryReader(cl_command_queue queue) {
    const auto context = query<cl_context>(real::clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    const auto device = query<cl_device_id>(real::clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    if (context && device) m_queue = real::clCreateCommandQueue(*context, *device, 0, nullptr);
    if (m_queue == nullptr) throw Error("the driver gave no queue to read memory through");
    m_context = *context;
}

MemoryReader::~MemoryReader() {
    if (m_queue != nullptr) real::clReleaseCommandQueue(m_queue);
}

std::size_t MemoryReader::read(const spool::DumpedRegion& region, std::uint64_t offset,
                               std::span<std::byte> into) {
    std::size_t size = into.size();
    m_staging = std::make_unique_for_overwrite<std::byte[]>(size);
    const auto object = reinterpret_cast<cl_mem>(region.address);
    cl_event done = nullptr;
    const cl_int status = region.kind == MemoryKind::Image ? readImage(object, offset, size, done)
                          : isNamedByHandle(region.kind)   ? readBuffer(object, offset, size, done)
                                                           : readShared(region, offset, size, done);
    if (status != CL_SUCCESS) return 0;
    real::clFlush(m_queue);
    const bool ended = waitFor(done, isAnyUserEventOpen() ? 2 * kSecond : 60 * kSecond);
    const bool succeeded = ended && statusOf(done) == CL_COMPLETE;
    real::clReleaseEvent(done);
    if (!ended) {
        // The read may yet happen, and releasing its queue may wait for it. So both are left behind.
        [[maybe_unused]] const std::byte* abandoned = m_staging.release();
        m_queue = nullptr;
        throw Error("other commands on its memory did not finish, and may be waiting for the host");
    }
    if (!succeeded) return 0;
    std::copy_n(m_staging.get(), size, into.data());
    return size;
}

template <class Copy>
cl_int MemoryReader::readCopy(std::size_t size, cl_event& done, Copy copy) {
    cl_int status = CL_SUCCESS;
    cl_mem readable = real::clCreateBuffer(m_context, CL_MEM_READ_WRITE, size, nullptr, &status);
    if (readable == nullptr) return status;
    status = copy(readable);
    if (status == CL_SUCCESS)
        status = real::clEnqueueReadBuffer(m_queue, readable, CL_FALSE, 0, size, m_staging.get(), 0, nullptr,
                                           &done);
    real::clReleaseMemObject(readable);
    return status;
}

cl_int MemoryReader::readBuffer(cl_mem buffer, std::size_t offset, std::size_t size, cl_event& done) {
    const cl_int status = real::clEnqueueReadBuffer(m_queue, buffer, CL_FALSE, offset, size, m_staging.get(),
                                                    0, nullptr, &done);
    if (status != CL_INVALID_OPERATION) return status;
    return readCopy(size, done, [&](cl_mem readable) {
        return real::clEnqueueCopyBuffer(m_queue, buffer, readable, offset, 0, size, 0, nullptr, nullptr);
    });
}

cl_int MemoryReader::readImage(cl_mem image, std::size_t offset, std::size_t& size, cl_event& done) {
    const ImageLayout layout = layoutOf(image);
    if (layout.pixelBytes == 0 || layout.width == 0) return CL_INVALID_MEM_OBJECT;
    // The layers of an array of rows count as the rows of one slice.
    const std::size_t rows = std::max<std::size_t>(layout.height != 0 ? layout.height : layout.layers, 1);
    const std::size_t first = offset / layout.pixelBytes;
    const std::size_t room = size / layout.pixelBytes;
    const std::array<size_t, 3> origin{first % layout.width, first / layout.width % rows,
                                       first / layout.width / rows};
    std::array<size_t, 3> extent{std::min(layout.width - origin[0], room), 1, 1};
    if (extent[0] == layout.width) extent[1] = std::min(rows - origin[1], room / layout.width);
    size = extent[0] * extent[1] * layout.pixelBytes;

    const cl_int status = real::clEnqueueReadImage(m_queue, image, CL_FALSE, origin.data(), extent.data(), 0,
                                                   0, m_staging.get(), 0, nullptr, &done);
    if (status != CL_INVALID_OPERATION) return status;
    return readCopy(size, done, [&](cl_mem readable) {
        return real::clEnqueueCopyImageToBuffer(m_queue, image, readable, origin.data(), extent.data(), 0, 0,
                                                nullptr, nullptr);
    });
}

cl_int MemoryReader::readShared(const spool::DumpedRegion& region, std::size_t offset, std::size_t size,
                                cl_event& done) {
    const auto* source = reinterpret_cast<const void*>(region.address + offset);
    const auto copyWith = [&](auto copy) {
        return copy == nullptr ? CL_INVALID_OPERATION
                               : copy(m_queue, CL_FALSE, m_staging.get(), source, size, 0, nullptr, &done);
    };
    const auto extension = [&](const char* name) {
        return reinterpret_cast<decltype(&real::clEnqueueSVMMemcpy)>(
            real::clGetExtensionFunctionAddressForPlatform(driverOf(m_context).platform, name));
    };
    if (region.kind != MemoryKind::Svm) return copyWith(extension("clEnqueueMemcpyINTEL"));
    const cl_int status = copyWith(&real::clEnqueueSVMMemcpy);
    return status == CL_INVALID_OPERATION ? copyWith(extension("clEnqueueSVMMemcpyARM")) : status;
}

}  // namespace lanescope::opencl::data
