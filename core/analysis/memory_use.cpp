#include "core/analysis/memory_use.h"

#include <algorithm>
#include <queue>

#include "core/trace/saturating.h"

namespace lanescope {

MemoryUse measureMemoryUse(const Trace& trace, const std::stop_token& stop) {
    MemoryUse use;
    // When each allocation that is held now is freed, and its size.
    using Release = std::pair<Time, std::uint64_t>;
    std::priority_queue<Release, std::vector<Release>, std::greater<>> releases;
    std::uint64_t current = 0;
    const auto add = [&](const AllocationLifetime& lifetime) {
        const Allocation& memory = lifetime.allocation;
        if (memory.kind == MemoryKind::Global) return;
        for (; !releases.empty() && releases.top().first <= lifetime.allocated; releases.pop())
            current -= std::min(current, releases.top().second);
        const std::uint64_t size = memory.parent == 0 ? memory.size : 0;
        ++use.allocations;
        current = saturatingAdd(current, size);
        use.peakBytes = std::max(use.peakBytes, current);
        if (lifetime.freed) {
            releases.emplace(*lifetime.freed, size);
        } else {
            ++use.held;
            use.heldBytes = saturatingAdd(use.heldBytes, size);
        }
    };
    trace.forEachAllocation(add, stop);
    return use;
}

}  // namespace lanescope
