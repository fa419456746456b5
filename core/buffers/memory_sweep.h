#pragma once

// Walks through a capture's launches and transfers in the order of their calls, and knows at each what memory
// is held and what was freed.

#include <map>

#include "core/buffers/transfers.h"

namespace lanescope {

class MemorySweep {
public:
    /// Bytes of the allocation that owns them, which for a view is its parent.
    struct Extent {
        /// A position in allocations().
        std::size_t allocation = 0;
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
    };

    /// It borrows the trace. Throws Error and Cancelled.
    MemorySweep(const Trace& trace, std::stop_token stop);

    const std::vector<AllocationLifetime>& allocations() const { return m_allocations; }

    /// Once. It ends early if `onLaunch` returns false.
    void run(const std::function<void(const MemoryTransfer&)>& onTransfer,
             const std::function<bool(std::uint64_t number, const Launch&)>& onLaunch);

    // These hold for the call that is being visited.

    std::size_t allocationsSoFar() const { return m_nextAllocation; }
    std::optional<std::size_t> findHeld(TrackId process, std::uint64_t pointer) const;
    /// Only where nothing has been allocated since.
    std::optional<std::size_t> findFreed(TrackId process, std::uint64_t pointer) const;
    std::optional<Extent> extentOf(TrackId process, const MemoryPlace& place) const;
    /// Visits the positions of all that the process holds.
    void forEachHeld(TrackId process, const std::function<void(std::size_t)>& visit) const;

private:
    /// By process, whether it is a handle, and address.
    using Key = std::tuple<TrackId, bool, std::uint64_t>;
    using Table = std::map<Key, std::size_t>;

    Key keyOf(std::size_t position) const;
    std::optional<std::size_t> find(const Table& table, TrackId process, std::uint64_t pointer) const;
    void advanceTo(Time time);
    void allocate(std::size_t position);
    void release(std::size_t position);

    const Trace& m_trace;
    std::stop_token m_stop;
    std::vector<AllocationLifetime> m_allocations;
    std::size_t m_nextAllocation = 0;
    /// Of those that are held.
    std::multimap<Time, std::size_t> m_releases;
    Table m_held;
    Table m_freed;
};

}  // namespace lanescope
