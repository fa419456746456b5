#include "core/analysis/memory_use.h"

#include <algorithm>

#include "core/trace/saturating.h"

namespace lanescope {

void MemoryMeter::add(const AllocationLifetime& lifetime) {
    const Allocation& memory = lifetime.allocation;
    if (memory.kind == MemoryKind::Global) return;
    for (; !m_releases.empty() && m_releases.top().first <= lifetime.allocated; m_releases.pop())
        m_current -= std::min(m_current, m_releases.top().second);
    const std::uint64_t size = memory.parent == 0 ? memory.size : 0;
    ++m_use.allocations;
    m_current = saturatingAdd(m_current, size);
    m_use.peakBytes = std::max(m_use.peakBytes, m_current);
    if (lifetime.freed) {
        m_releases.emplace(*lifetime.freed, size);
    } else {
        ++m_use.held;
        m_use.heldBytes = saturatingAdd(m_use.heldBytes, size);
    }
}

MemoryUse measureMemoryUse(const Trace& trace, const std::stop_token& stop) {
    MemoryMeter meter;
    trace.forEachAllocation([&](const AllocationLifetime& lifetime) { meter.add(lifetime); }, stop);
    return meter.use();
}

}  // namespace lanescope
