#include "capture/collector/allocation_map.h"

#include <algorithm>
#include <cstring>

#include "capture/spool/codec.h"

namespace lanescope::collector {

const Allocation* AllocationMap::findIn(const Entries& entries, std::uint64_t pointer) {
    const auto above = entries.upper_bound(pointer);
    if (above == entries.begin()) return nullptr;
    const Allocation& allocation = std::prev(above)->second.allocation;
    return allocation.contains(pointer) ? &allocation : nullptr;
}

const Allocation* AllocationMap::find(std::uint64_t pointer) const {
    const Allocation* object = findIn(m_objects, pointer);
    return object ? object : findIn(m_ranges, pointer);
}

bool AllocationMap::take(const spool::AllocationRecord& record, ByteView rest, Time time) {
    const bool isObject = isNamedByHandle(record.kind);
    const std::uint64_t extent = isObject ? 1 : record.size;
    if (record.kind > kLastMemoryKind || record.address + extent <= record.address) return false;
    Allocation allocation{.address = record.address,
                          .size = record.size,
                          .kind = record.kind,
                          .parent = record.parent,
                          .offset = record.offset,
                          .device = record.device};
    if (record.kind != MemoryKind::Image) {
        allocation.name = asText(rest);
    } else if (!rest.empty() && !spool::decode(rest, allocation.image)) {
        return false;
    }

    Entries& entries = isObject ? m_objects : m_ranges;
    if (const Allocation* stale = findIn(entries, record.address)) {
        // A program may look a variable up any number of times.
        if (*stale == allocation && !allocation.name.empty()) return true;
        release(entries, stale->address, 1, time);
    }
    release(entries, record.address, extent, time);
    if (allocation.name.empty()) allocation.ordinal = ++m_lastOrdinal;
    entries[record.address] = {std::move(allocation), time};
    return true;
}

bool AllocationMap::take(const spool::ReleaseRecord& record, Time time) {
    const bool isHandle = record.size == 1 && m_objects.contains(record.address);
    release(isHandle ? m_objects : m_ranges, record.address, record.size, time);
    return true;
}

void AllocationMap::release(Entries& entries, std::uint64_t address, std::uint64_t size, Time time) {
    for (auto it = entries.lower_bound(address); it != entries.end() && it->first - address < size;) {
        const Entry& entry = it->second;
        if (entry.allocated > time) {
            ++it;
        } else {
            m_sink->builder.addAllocation({entry.allocation, m_tracks->process(), entry.allocated, time});
            it = entries.erase(it);
        }
    }
}

void AllocationMap::finish() {
    for (Entries* entries : {&m_ranges, &m_objects}) {
        for (const auto& [address, entry] : *entries)
            m_sink->builder.addAllocation({entry.allocation, m_tracks->process(), entry.allocated});
        entries->clear();
    }
}

Allocation AllocationMap::describe(const spool::DumpedRegion& region) const {
    const Allocation* known = find(region.address);
    if (known && known->address == region.address && known->size == region.size) return *known;
    if (known && region.wholeSize != 0)
        return {region.address, region.size, region.kind, known->ordinal, known->name};
    return {region.address, region.size, region.kind, 0, region.name};
}

void AllocationMap::findPointedInto(ByteView bytes, std::vector<Allocation>& found) const {
    found.clear();
    const auto add = [&](const Allocation* allocation) {
        const auto isSame = [&](const Allocation& it) {
            return it.address == allocation->address && it.kind == allocation->kind;
        };
        while (allocation && std::ranges::none_of(found, isSame)) {
            found.push_back(*allocation);
            allocation = allocation->parent != 0 ? find(allocation->parent) : nullptr;
        }
    };
    for (const Entries* entries : {&m_objects, &m_ranges}) {
        if (entries->empty()) continue;
        const Allocation& last = entries->rbegin()->second.allocation;
        const std::uint64_t lowest = entries->begin()->first;
        const std::uint64_t span = last.address + (isNamedByHandle(last.kind) ? 1 : last.size) - lowest;
        // A packed structure can hold a pointer at any offset.
        for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); ++at) {
            std::uint64_t word = 0;
            std::memcpy(&word, &bytes[at], sizeof word);
            if (word - lowest < span) add(findIn(*entries, word));
        }
    }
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
