#pragma once

#include <memory>
#include <span>

#include "capture/opencl/api.h"
#include "capture/spool/records.h"

namespace lanescope::opencl::data {

/// Whether the event's command ended within the limit, well or badly. It polls.
bool waitFor(cl_event event, Time limit);

/// Reads memory through a queue of its own. No read blocks, since a driver may put it behind the program's
/// other commands on that memory, and those may be waiting for the program.
class MemoryReader {
public:
    /// It reads on the device of `queue`.
    explicit MemoryReader(cl_command_queue queue);
    ~MemoryReader();
    MemoryReader(const MemoryReader&) = delete;
    MemoryReader& operator=(const MemoryReader&) = delete;

    /// As guest::DumpTarget::read. An image comes row by row, with no padding.
    std::size_t read(const spool::DumpedRegion& region, std::uint64_t offset, std::span<std::byte> into);

private:
    // These enqueue a read into the staging memory. They may make `size` smaller.
    cl_int readBuffer(cl_mem buffer, std::size_t offset, std::size_t size, cl_event& done);
    cl_int readImage(cl_mem image, std::size_t offset, std::size_t& size, cl_event& done);
    cl_int readShared(const spool::DumpedRegion& region, std::size_t offset, std::size_t size,
                      cl_event& done);
    /// For an object that the host may not read: `copy` brings the bytes into a buffer that it may.
    template <class Copy>
    cl_int readCopy(std::size_t size, cl_event& done, Copy copy);

    cl_context m_context = nullptr;
    cl_command_queue m_queue = nullptr;
    std::unique_ptr<std::byte[]> m_staging;
};

}  // namespace lanescope::opencl::data
