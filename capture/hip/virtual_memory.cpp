// Memory from hipMemCreate lives until its handles are released and its mappings are gone, in any order.

#include <map>
#include <unordered_map>

#include "capture/guest/memory_map.h"
#include "capture/guest/process.h"
#include "capture/hip/devices.h"
#include "capture/hip/hooks.h"
#include "capture/spool/guest.h"

namespace lanescope::hip {
namespace {

struct Physical {
    int device = -1;
    /// Its handles and its mappings.
    std::uint32_t uses = 1;
};

struct Registry {
    std::unordered_map<Handle, Physical> physical;
    /// By address.
    std::map<std::uint64_t, Handle> mappings;

    void dropUse(Handle handle, Time time) {
        const auto found = physical.find(handle);
        if (found == physical.end() || --found->second.uses > 0) return;
        physical.erase(found);
        spool::store(spool::ReleaseRecord{addressOf(handle), 1}, time);
    }
};

}  // namespace

void CreatePhysicalMemory::after(Call&) const {
    describeDevices();
    const int device = valueAt<PhysicalMemoryProperties>(properties).location.id;
    spool::store(spool::AllocationRecord{addressOf(*handle), size, MemoryKind::Physical, device},
                 spool::now());
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().physical[*handle] = {device};
}

void RetainPhysicalMemory::after(Call&) const {
    auto& physical = guest::immortal<Registry>().physical;
    const std::lock_guard lock(guest::registryMutex());
    if (const auto found = physical.find(*handle); found != physical.end()) ++found->second.uses;
}

void ReleasePhysicalMemory::before(Call&) const {
    // Beforehand, because another thread can be given the same handle before this call returns.
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().dropUse(handle, spool::now());
}

void MapMemory::after(Call&) const {
    spool::AllocationRecord mapping{addressOf(address), size, MemoryKind::Device};
    {
        auto& registry = guest::immortal<Registry>();
        const std::lock_guard lock(guest::registryMutex());
        // Memory from another process is known only by its mappings.
        if (const auto found = registry.physical.find(physical); found != registry.physical.end()) {
            ++found->second.uses;
            registry.mappings[mapping.address] = physical;
            mapping.device = found->second.device;
            mapping.parent = addressOf(physical);
            mapping.offset = offset;
        }
    }
    guest::addAllocation(Api::Hip, mapping, {}, true);
}

void UnmapMemory::after(Call& call) const {
    release.after(call);
    const std::uint64_t start = addressOf(release.address);
    auto& registry = guest::immortal<Registry>();
    const std::lock_guard lock(guest::registryMutex());
    auto mapping = registry.mappings.lower_bound(start);
    for (; mapping != registry.mappings.end() && mapping->first - start < release.size;
         mapping = registry.mappings.erase(mapping)) {
        registry.dropUse(mapping->second, release.begun);
    }
}

}  // namespace lanescope::hip
