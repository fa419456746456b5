#include "core/buffers/memory_sweep.h"

#include <algorithm>

#include "core/base/error.h"

namespace lanescope {

MemorySweep::MemorySweep(const Trace& trace, std::stop_token stop) : m_trace(trace), m_stop(std::move(stop)) {
    trace.forEachAllocation([&](const AllocationLifetime& it) { m_allocations.push_back(it); }, m_stop);
}

void MemorySweep::run(const std::function<void(const MemoryTransfer&)>& onTransfer,
                      const std::function<bool(std::uint64_t, const Launch&)>& onLaunch) {
    const std::vector<MemoryTransfer> transfers = listTransfers(m_trace, m_stop);
    auto next = transfers.begin();
    const auto catchUp = [&](Time time) {
        for (; next != transfers.end() && next->time <= time; ++next) {
            advanceTo(next->time);
            onTransfer(*next);
        }
        advanceTo(time);
    };
    struct Done {};
    try {
        std::uint64_t number = 0;
        const auto visit = [&](const Launch& launch) {
            catchUp(launch.callTime);
            if (!onLaunch(number++, launch)) throw Done{};
        };
        m_trace.forEachLaunch({}, visit, m_stop);
    } catch (const Done&) {
        return;
    }
    catchUp(kMaxTime);
}

MemorySweep::Key MemorySweep::keyOf(std::size_t position) const {
    const AllocationLifetime& it = m_allocations[position];
    return {it.process, isNamedByHandle(it.allocation.kind), it.allocation.address};
}

void MemorySweep::advanceTo(Time time) {
    for (;;) {
        const Time made =
            m_nextAllocation < m_allocations.size() ? m_allocations[m_nextAllocation].allocated : kMaxTime;
        const auto freed = m_releases.begin();
        // A release has the time at which its call began, and that call has to find the memory held.
        if (freed != m_releases.end() && freed->first < time && freed->first <= made) {
            release(freed->second);
            m_releases.erase(freed);
        } else if (made <= time && m_nextAllocation < m_allocations.size()) {
            allocate(m_nextAllocation++);
        } else {
            return;
        }
    }
}

void MemorySweep::allocate(std::size_t position) {
    const AllocationLifetime& it = m_allocations[position];
    const Key key = keyOf(position);
    const auto& [process, isHandle, address] = key;
    if (const auto around = find(m_freed, process, address)) m_freed.erase(keyOf(*around));
    const std::uint64_t last = isHandle ? address : std::max(address, address + it.allocation.size - 1);
    m_freed.erase(m_freed.lower_bound(key), m_freed.upper_bound({process, isHandle, last}));
    m_held[key] = position;
    if (it.freed) m_releases.emplace(*it.freed, position);
}

void MemorySweep::release(std::size_t position) {
    const auto held = m_held.find(keyOf(position));
    if (held == m_held.end() || held->second != position) return;
    m_freed[held->first] = position;
    m_held.erase(held);
}

std::optional<std::size_t> MemorySweep::find(const Table& table, TrackId process,
                                             std::uint64_t pointer) const {
    if (const auto object = table.find({process, true, pointer}); object != table.end())
        return object->second;
    const auto above = table.upper_bound({process, false, pointer});
    if (above == table.begin()) return std::nullopt;
    const AllocationLifetime& below = m_allocations[std::prev(above)->second];
    return below.process == process && below.allocation.contains(pointer)
               ? std::optional(std::prev(above)->second)
               : std::nullopt;
}

std::optional<std::size_t> MemorySweep::findHeld(TrackId process, std::uint64_t pointer) const {
    return find(m_held, process, pointer);
}

std::optional<std::size_t> MemorySweep::findFreed(TrackId process, std::uint64_t pointer) const {
    return find(m_freed, process, pointer);
}

std::optional<MemorySweep::Extent> MemorySweep::extentOf(TrackId process, const MemoryPlace& place) const {
    const std::optional<std::size_t> position = findHeld(process, place.address);
    if (!position) return std::nullopt;
    const Allocation& allocation = m_allocations[*position].allocation;
    Extent extent{*position, 0, allocation.size};
    if (place.size) {
        extent.begin = std::min(place.address - allocation.address + place.offset, allocation.size);
        extent.end = extent.begin + std::min(*place.size, allocation.size - extent.begin);
    }
    const bool isView = isNamedByHandle(allocation.kind) && allocation.parent != 0;
    const std::optional<std::size_t> parent = isView ? findHeld(process, allocation.parent) : std::nullopt;
    return parent ? Extent{*parent, extent.begin + allocation.offset, extent.end + allocation.offset}
                  : extent;
}

void MemorySweep::forEachHeld(TrackId process, const std::function<void(std::size_t)>& visit) const {
    for (auto it = m_held.lower_bound({process, false, 0});
         it != m_held.end() && get<0>(it->first) == process; ++it)
        visit(it->second);
}

}  // namespace lanescope
