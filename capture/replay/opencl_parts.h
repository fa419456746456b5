#pragma once

// What an OpenCL launch on a device is made of. Its objects last as long as the process: after a kernel's
// fault, releasing them can hang. All of it throws Error.

#include "capture/replay/relocation.h"
#include "capture/runtimes/opencl_loader.h"

namespace lanescope::replaying {

struct OpenClDevice {
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
};

using runtimes::checkOpenCl;

struct BuiltProgram {
    cl_program program = nullptr;
    bool isRecompiled = false;
};

/// From the recorded binary if the device takes it, and else from the source or the intermediate code.
BuiltProgram buildProgram(const SavedLaunch& saved, const OpenClDevice& on);

class OpenClMemory {
public:
    /// It borrows `saved`.
    OpenClMemory(const SavedLaunch& saved, const OpenClDevice& on);

    const Relocation& relocation() const { return m_relocation; }
    /// The object that stands for a recorded handle. Null if there is none.
    cl_mem objectOf(std::uint64_t handle) const;
    const std::vector<void*>& sharedAllocations() const { return m_shared; }

    void restore();
    void read(std::size_t region, std::uint64_t offset, std::span<std::byte> into);

private:
    cl_mem create(const Allocation& allocation);
    cl_mem createImage(const Allocation& allocation, cl_mem parent, cl_int& status) const;
    void* sharedAt(std::uint64_t recorded) const;

    const SavedLaunch& m_saved;
    OpenClDevice m_on;
    std::map<std::uint64_t, cl_mem> m_objects;
    std::vector<void*> m_shared;
    Relocation m_relocation;
    /// The whole of the image that is being read.
    Bytes m_pixels;
};

}  // namespace lanescope::replaying
