#pragma once

// Finds a kernel object by its handle, with no lock.
//
// Objects are never freed. One that was released stays in its bucket, and serves the next kernel whose handle
// falls there, so a reader never meets freed memory and the table grows only with the most kernels held at
// once.

#include <array>
#include <atomic>
#include <memory>

#include "capture/guest/handle.h"
#include "capture/opencl/data/arguments.h"
#include "capture/opencl/data/programs.h"

namespace lanescope::opencl::data {

/// A cl_kernel. OpenCL lets only one thread at a time set its arguments, and none launch it meanwhile.
struct alignas(64) KernelObject {
    /// Null while the object is free.
    std::atomic<cl_kernel> handle = nullptr;
    KernelObject* next = nullptr;
    Arguments arguments;
    /// The KernelRecord that describes the layout of `arguments`; 0 until a launch has needed one.
    std::atomic<std::uint32_t> id = 0;
    std::atomic<int> references = 0;
    /// Null if its program is not known.
    BuildPtr build;
    std::shared_ptr<KernelDefinition> definition;
    /// From clSetKernelExecInfo: shared memory that it reaches other than by its arguments.
    std::vector<std::uint64_t> svmPointers;
    std::vector<std::uint64_t> usmPointers;
};

class KernelTable {
public:
    KernelObject* find(cl_kernel handle) const {
        if (handle == nullptr) return nullptr;
        KernelObject* object = m_buckets[indexOf(handle)].load(std::memory_order_acquire);
        while (object != nullptr && object->handle.load(std::memory_order_acquire) != handle)
            object = object->next;
        return object;
    }

    /// The object for this handle, whose other members are left as they were. Hold registryMutex().
    KernelObject& claim(cl_kernel handle) {
        std::atomic<KernelObject*>& bucket = m_buckets[indexOf(handle)];
        KernelObject* object = find(handle);
        for (KernelObject* it = bucket; it != nullptr && object == nullptr; it = it->next) {
            if (it->handle == nullptr) object = it;
        }
        if (object == nullptr) bucket = object = new KernelObject{.next = bucket};
        object->handle = handle;
        return *object;
    }

    template <class Visit>
    void forEach(Visit visit) const {
        for (KernelObject* object : m_buckets) {
            for (; object != nullptr; object = object->next) visit(*object);
        }
    }

private:
    static constexpr unsigned kBits = 12;

    static std::size_t indexOf(cl_kernel handle) {
        return guest::addressOf(handle) * 0x9e3779b97f4a7c15 >> (64 - kBits);
    }

    std::array<std::atomic<KernelObject*>, std::size_t{1} << kBits> m_buckets{};
};

}  // namespace lanescope::opencl::data
