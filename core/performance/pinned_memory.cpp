#include "core/performance/pinned_memory.h"

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/trace/saturating.h"

namespace lanescope {

PinnedMemory::PinnedMemory(const Trace& trace, const std::stop_token& stop) : m_trace(trace) {
    const auto add = [&](const AllocationLifetime& lifetime) {
        const Allocation& memory = lifetime.allocation;
        if (memory.kind != MemoryKind::Host && memory.kind != MemoryKind::Managed) return;
        std::uint64_t start = memory.address;
        std::uint64_t end = saturatingAdd(start, memory.size);
        for (auto next = m_stretches.upper_bound({lifetime.process, end}); next != m_stretches.begin();) {
            const auto before = std::prev(next);
            if (before->first.first != lifetime.process || before->second < start) break;
            start = std::min(start, before->first.second);
            end = std::max(end, before->second);
            next = m_stretches.erase(before);
        }
        m_stretches[{lifetime.process, start}] = end;
    };
    // Other tools do not list all allocations, or do not give the calls' arguments.
    m_isComplete = !trace.info().properties.contains(property::kFormat) && trace.info().losses.empty();
    try {
        if (m_isComplete) trace.forEachAllocation(add, stop);
    } catch (const Error&) {
        m_isComplete = false;
    }
}

std::array<HostMemory, 2> PinnedMemory::sidesOf(const PlacedEvent& call, TrackId process) const {
    std::array<HostMemory, 2> sides{};
    if (!m_isComplete || m_trace.track(process).properties.contains(property::kFormat)) return sides;
    const std::vector<Field>& fields = m_trace.signature(call.signature).fields;
    m_trace.visitWithValues(call.id, [&](const PlacedEvent&, std::span<const Value> values) {
        for (std::size_t i = 0; i < std::min(fields.size(), values.size()); ++i) {
            const bool isSource = isOneOf(fields[i].name, {"src", "srcHost"});
            if (fields[i].kind != ValueKind::Pointer ||
                !(isSource || isOneOf(fields[i].name, {"dst", "dstHost"})))
                continue;
            const auto next = m_stretches.upper_bound({process, values[i].bits});
            const bool isPinned = next != m_stretches.begin() && std::prev(next)->first.first == process &&
                                  values[i].bits < std::prev(next)->second;
            sides[isSource ? 0 : 1] = isPinned ? HostMemory::Pinned : HostMemory::Pageable;
        }
    });
    return sides;
}

}  // namespace lanescope
