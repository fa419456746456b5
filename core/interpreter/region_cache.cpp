#include "core/interpreter/region_cache.h"

namespace lanescope::interpreter {

std::byte* RegionCache::translateUncached(u64 address, u64 size, bool write) {
    std::shared_ptr<const Region> region = m_map.find(address);
    if (!region) return nullptr;
    const std::size_t slot = m_next++ % kEntries;
    m_spans[slot] = {region->address, region->size, region->host, region->writable};
    m_regions[slot] = std::move(region);
    return m_spans[slot].translate(address, size, write);
}

bool RegionCache::dropIfStale() {
    const u64 generation = m_map.generation();
    if (generation == m_generation) return false;
    m_generation = generation;
    m_next = 0;
    m_spans = {};
    m_regions = {};
    return true;
}

}  // namespace lanescope::interpreter
