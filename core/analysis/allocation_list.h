#pragma once

// The rows of a table of allocations. An AllocationList is immutable, and any thread may read it.

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/analysis/memory_use.h"

namespace lanescope {

enum class AllocationColumn { Allocated, Kind, Size, Address, Freed, Lifetime };

struct AllocationQuery {
    bool onlyNeverFreed = false;
    /// Keeps the allocations that existed at some time in it.
    TimeRange range;
    /// Ties are in the order of allocation. Descending is the exact reverse.
    AllocationColumn sortBy = AllocationColumn::Allocated;
    bool descending = false;
};

class AllocationList {
public:
    /// Reads all allocations once. It keeps nothing for each if the query keeps all in the order of
    /// allocation, and otherwise 16 bytes. Throws Error or Cancelled.
    AllocationList(std::shared_ptr<const Trace> trace, const AllocationQuery& query,
                   const std::stop_token& stop = {});

    std::uint64_t size() const { return m_size; }
    /// Of the allocations that the query keeps.
    const MemoryUse& use() const { return m_use; }
    /// Up to `count` rows from `first` on. Throws Error.
    std::vector<AllocationLifetime> rows(std::uint64_t first, std::size_t count) const;

private:
    std::shared_ptr<const Trace> m_trace;
    bool m_descending;
    std::uint64_t m_size = 0;
    MemoryUse m_use;
    /// Sort keys with positions. Empty if the rows are the trace's own.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> m_order;
};

}  // namespace lanescope
