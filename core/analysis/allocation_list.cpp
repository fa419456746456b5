#include "core/analysis/allocation_list.h"

#include <algorithm>
#include <queue>

#include "core/trace/saturating.h"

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

/// Takes allocations in the order in which they were made.
class Usage {
public:
    void add(const AllocationLifetime& lifetime, AllocationTotals& totals) {
        for (; !m_frees.empty() && m_frees.top().first <= lifetime.allocated; m_frees.pop())
            m_bytes -= std::min(m_frees.top().second, m_bytes);
        const std::uint64_t bytes = lifetime.allocation.parent == 0 ? lifetime.allocation.size : 0;
        m_bytes = saturatingAdd(m_bytes, bytes);
        totals.peakBytes = std::max(totals.peakBytes, m_bytes);
        if (lifetime.freed) return m_frees.emplace(*lifetime.freed, bytes);
        ++totals.neverFreed;
        totals.neverFreedBytes = saturatingAdd(totals.neverFreedBytes, bytes);
    }

private:
    using Free = std::pair<Time, std::uint64_t>;

    std::priority_queue<Free, std::vector<Free>, std::greater<>> m_frees;
    std::uint64_t m_bytes = 0;
};

}  // namespace

AllocationList::AllocationList(std::shared_ptr<const Trace> trace, const AllocationQuery& query,
                               const std::stop_token& stop)
    : m_trace(std::move(trace)), m_descending(query.descending) {
    const bool keepsAll =
        !query.onlyNeverFreed && query.range == TimeRange{} && query.sortBy == AllocationColumn::Allocated;
    Usage usage;
    std::uint64_t next = 0;
    const auto visit = [&](const AllocationLifetime& lifetime) {
        const std::uint64_t position = next++;
        if (query.onlyNeverFreed && lifetime.freed) return;
        if (!query.range.overlaps(lifetime.allocated, lifetime.freed.value_or(kMaxTime))) return;
        usage.add(lifetime, m_totals);
        ++m_size;
        if (!keepsAll) m_order.emplace_back(sortKeyOf(lifetime, query.sortBy, m_trace->span().end), position);
    };
    m_trace->forEachAllocation(visit, stop);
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
