#include "core/analysis/allocation_list.h"

#include <algorithm>

namespace lanescope {
namespace {

std::uint64_t sortKeyOf(const AllocationLifetime& lifetime, AllocationColumn column, Time captureEnd) {
    const auto sinceEver = [](Time time) { return static_cast<std::uint64_t>(time - kMinTime); };
    switch (column) {
    case AllocationColumn::Kind: return toNumber(lifetime.allocation.kind);
    case AllocationColumn::Size: return lifetime.allocation.size;
    case AllocationColumn::Address: return lifetime.allocation.address;
    case AllocationColumn::Freed: return sinceEver(lifetime.freed.value_or(kMaxTime));
    case AllocationColumn::Lifetime:
        return std::max<Time>(lifetime.freed.value_or(captureEnd) - lifetime.allocated, 0);
    case AllocationColumn::Allocated: break;
    }
    return 0;
}

}  // namespace

AllocationList::AllocationList(std::shared_ptr<const Trace> trace, const AllocationQuery& query,
                               const std::stop_token& stop)
    : m_trace(std::move(trace)), m_descending(query.descending) {
    const bool keepsAll =
        !query.onlyNeverFreed && query.range == TimeRange{} && query.sortBy == AllocationColumn::Allocated;
    MemoryMeter meter;
    std::uint64_t next = 0;
    const auto visit = [&](const AllocationLifetime& lifetime) {
        const std::uint64_t position = next++;
        if (query.onlyNeverFreed && (lifetime.freed || lifetime.allocation.kind == MemoryKind::Global))
            return;
        if (!query.range.overlaps(lifetime.allocated, lifetime.freed.value_or(kMaxTime))) return;
        meter.add(lifetime);
        ++m_size;
        if (!keepsAll) m_order.emplace_back(sortKeyOf(lifetime, query.sortBy, m_trace->span().end), position);
    };
    m_trace->forEachAllocation(visit, stop);
    m_use = meter.use();
    std::ranges::sort(m_order);
}

std::vector<AllocationLifetime> AllocationList::rows(std::uint64_t first, std::size_t count) const {
    std::vector<AllocationLifetime> rows;
    for (std::uint64_t row = first; row < m_size && row - first < count; ++row) {
        const std::uint64_t index = m_descending ? m_size - 1 - row : row;
        if (auto lifetime = m_trace->allocation(m_order.empty() ? index : m_order[index].second))
            rows.push_back(std::move(*lifetime));
    }
    return rows;
}

}  // namespace lanescope
