#include "capture/guest/reach.h"

#include "capture/guest/handle.h"

namespace lanescope::guest {

Reach::Reach(const Regions& known) : m_known(known) {
    if (known.empty()) return;
    m_lowest = known.begin()->first;
    m_span = known.rbegin()->first + known.rbegin()->second.size - m_lowest;
}

void Reach::add(const spool::DumpedRegion& region) {
    if (m_seen.insert(region.address).second) m_regions.push_back(region);
}

void Reach::scan(ByteView bytes, std::size_t step) {
    constexpr std::size_t kMostPointers = 512;
    if (m_known.empty()) return;
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += step) {
        const auto word = valueAt<std::uint64_t>(&bytes[at]);
        if (word - m_lowest > m_span) continue;
        const Region* region = findRegion(m_known, word);
        if (!region) continue;
        addWithNeighbours(*region);
        if (auto& pointers = m_pointers[region->address]; pointers.size() < kMostPointers)
            pointers.insert(word - region->address);
    }
}

std::set<std::uint64_t> Reach::pointersInto(const spool::DumpedRegion& region) const {
    const auto found = m_pointers.find(region.address);
    return found != m_pointers.end() ? found->second : std::set<std::uint64_t>();
}

void Reach::addWithNeighbours(const Region& region) {
    if (m_seen.contains(region.address)) return;
    const auto adjoin = [](const Region& low, const Region& high) {
        return low.isMapping && high.isMapping && low.address + low.size == high.address;
    };
    auto it = m_known.find(region.address);
    while (it != m_known.begin() && adjoin(std::prev(it)->second, it->second)) --it;
    add(it->second);
    for (++it; it != m_known.end() && adjoin(std::prev(it)->second, it->second); ++it) add(it->second);
}

}  // namespace lanescope::guest
