#include "capture/guest/memory_map.h"

#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

Regions& mapOf(Api api) {
    return immortal<std::map<Api, Regions>>()[api];
}

/// Removes those that start in the range, and are no younger than `time`.
void remove(Regions& live, std::uint64_t address, std::uint64_t size, Time time) {
    for (auto it = live.lower_bound(address); it != live.end() && it->first - address < size;) {
        it = it->second.allocated > time ? std::next(it) : live.erase(it);
    }
}

}  // namespace

const Region* findRegion(const Regions& regions, std::uint64_t address) {
    const auto above = regions.upper_bound(address);
    if (above == regions.begin()) return nullptr;
    const Region& region = std::prev(above)->second;
    return address - region.address <= region.size ? &region : nullptr;
}

void addAllocation(Api api, const spool::AllocationRecord& allocation, std::string_view name,
                   bool isMapping) {
    const std::uint64_t address = allocation.address;
    if (address == 0 || allocation.size == 0) return;
    const Time time = spool::now();
    spool::store(allocation, time, name);
    if (!spool::recording()->settings.dump) return;

    const std::lock_guard lock(registryMutex());
    Regions& live = mapOf(api);
    const Region* stale = findRegion(live, address);
    if (stale && address - stale->address < stale->size) remove(live, stale->address, 1, kMaxTime);
    remove(live, address, allocation.size, kMaxTime);
    live[address] = {{address, allocation.size, allocation.kind, std::string(name)}, isMapping, time};
}

void removeAllocations(Api api, std::uint64_t address, std::uint64_t size, Time time) {
    spool::store(spool::ReleaseRecord{address, size}, time);
    if (!spool::recording()->settings.dump) return;
    const std::lock_guard lock(registryMutex());
    remove(mapOf(api), address, size, time);
}

Regions liveAllocations(Api api) {
    const std::lock_guard lock(registryMutex());
    return mapOf(api);
}

}  // namespace lanescope::guest
