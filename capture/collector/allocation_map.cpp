#include "capture/collector/allocation_map.h"

#include <algorithm>
#include <cstring>

namespace lanescope::collector {

const Allocation* AllocationMap::find(std::uint64_t pointer) const {
    const auto above = m_live.upper_bound(pointer);
    if (above == m_live.begin()) return nullptr;
    const Allocation& allocation = std::prev(above)->second.allocation;
    return allocation.contains(pointer) ? &allocation : nullptr;
}

void AllocationMap::add(const spool::AllocationRecord& record, std::string name, Time time) {
    Allocation allocation{record.address, record.size, record.kind, 0, std::move(name)};
    if (const Allocation* stale = find(record.address)) {
        // A program may look a variable up any number of times.
        if (*stale == allocation && !allocation.name.empty()) return;
        release(stale->address, 1, time);
    }
    release(record.address, record.size, time);
    if (allocation.name.empty()) allocation.ordinal = ++m_lastOrdinal;
    m_live[record.address] = {std::move(allocation), time};
}

void AllocationMap::release(std::uint64_t address, std::uint64_t size, Time time) {
    for (auto it = m_live.lower_bound(address); it != m_live.end() && it->first - address < size;) {
        const Entry& entry = it->second;
        if (entry.allocated > time) {
            ++it;
        } else {
            m_sink->builder.addAllocation({entry.allocation, m_process, entry.allocated, time});
            it = m_live.erase(it);
        }
    }
}

void AllocationMap::finish() {
    for (const auto& [address, entry] : m_live) {
        m_sink->builder.addAllocation({entry.allocation, m_process, entry.allocated});
    }
    m_live.clear();
}

Allocation AllocationMap::describe(const spool::DumpedRegion& region) const {
    const Allocation* known = find(region.address);
    if (known && known->address == region.address && known->size == region.size) return *known;
    return {region.address, region.size, region.kind, 0, region.name};
}

std::vector<Allocation> AllocationMap::pointedInto(ByteView bytes) const {
    std::vector<Allocation> result;
    if (m_live.empty()) return result;
    const Allocation& last = m_live.rbegin()->second.allocation;
    const std::uint64_t lowest = m_live.begin()->first;
    const std::uint64_t span = last.address + last.size - lowest;
    // A packed structure can hold a pointer at any offset.
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); ++at) {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes[at], sizeof word);
        const Allocation* found = word - lowest < span ? find(word) : nullptr;
        if (found && std::ranges::find(result, *found) == result.end()) result.push_back(*found);
    }
    return result;
}

CopyDirection AllocationMap::directionOf(std::uint64_t destination, std::uint64_t source) const {
    if (destination == 0 || source == 0) return CopyDirection::Unknown;
    const auto isOnDevice = [&](std::uint64_t pointer) {
        const Allocation* allocation = find(pointer);
        return allocation && allocation->kind != MemoryKind::Host;
    };
    if (isOnDevice(source)) {
        return isOnDevice(destination) ? CopyDirection::DeviceToDevice : CopyDirection::DeviceToHost;
    }
    return isOnDevice(destination) ? CopyDirection::HostToDevice : CopyDirection::HostToHost;
}

}  // namespace lanescope::collector
