#pragma once

#include <cstdint>
#include <queue>
#include <stop_token>

#include "core/trace/trace.h"

namespace lanescope {

/// What all processes allocated. A view, such as a sub-buffer, counts but adds no bytes. The variables of
/// code objects are left out.
struct MemoryUse {
    std::uint64_t allocations = 0;
    /// The most that was held at one time.
    std::uint64_t peakBytes = 0;
    /// Never freed.
    std::uint64_t held = 0;
    std::uint64_t heldBytes = 0;

    friend bool operator==(const MemoryUse&, const MemoryUse&) = default;
};

/// Takes allocations in the order in which they were made.
class MemoryMeter {
public:
    void add(const AllocationLifetime& lifetime);
    const MemoryUse& use() const { return m_use; }

private:
    /// When an allocation that is held now is freed, and its size.
    using Release = std::pair<Time, std::uint64_t>;

    MemoryUse m_use;
    std::priority_queue<Release, std::vector<Release>, std::greater<>> m_releases;
    std::uint64_t m_current = 0;
};

/// Reads every allocation. Throws Error if some are damaged, and Cancelled.
MemoryUse measureMemoryUse(const Trace& trace, const std::stop_token& stop = {});

}  // namespace lanescope
