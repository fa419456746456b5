#pragma once

#include <array>
#include <atomic>

#include "capture/guest/handle.h"
#include "capture/guest/thread_memory.h"

namespace lanescope::guest {

/// Something that a handle names on a device. It is never destroyed, since caches may still point at it.
struct Cached {
    Handle handle = nullptr;
    int device = 0;
    /// The handle is gone, and may come to name something else.
    std::atomic<bool> retired = false;
};

/// Spares a thread the registry's lock for what it has met before. It must be a thread's variable.
template <class T, unsigned Bits>
class ThreadCache {
public:
    /// A negative `device` stands for any.
    const T* find(Handle handle, int device) const {
        const T* entry = m_memory ? entries()[indexOf(handle, device)] : nullptr;
        const bool hit = entry && entry->handle == handle && (device < 0 || entry->device == device) &&
                         !entry->retired.load(std::memory_order_acquire);
        return hit ? entry : nullptr;
    }

    void remember(Handle handle, int device, const T* entry) {
        if (!m_memory) allocateForThread(m_memory, sizeof(Entries));
        if (m_memory) entries()[indexOf(handle, device)] = entry;
    }

private:
    using Entries = std::array<const T*, std::size_t{1} << Bits>;

    Entries& entries() const { return *static_cast<Entries*>(m_memory); }

    static std::size_t indexOf(Handle handle, int device) {
        constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
        return (addressOf(handle) + static_cast<std::uint64_t>(device)) * kGoldenRatio >> (64 - Bits);
    }

    void* m_memory = nullptr;
};

}  // namespace lanescope::guest
