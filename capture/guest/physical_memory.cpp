#include "capture/guest/physical_memory.h"

#include <map>
#include <unordered_map>

#include "capture/guest/memory_map.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

struct Physical {
    int device = -1;
    /// Its handles and its mappings.
    std::uint32_t uses = 1;
};

struct Registry {
    std::unordered_map<std::uint64_t, Physical> physical;
    /// Their handles, by address.
    std::map<std::uint64_t, std::uint64_t> mappings;

    void dropUse(std::uint64_t handle, Time time) {
        const auto found = physical.find(handle);
        if (found == physical.end() || --found->second.uses > 0) return;
        physical.erase(found);
        spool::store(spool::ReleaseRecord{handle, 1}, time);
    }
};

}  // namespace

void createPhysical(std::uint64_t handle, std::uint64_t size, int device) {
    spool::store(spool::AllocationRecord{handle, size, MemoryKind::Physical, device}, spool::now());
    const std::lock_guard lock(registryMutex());
    immortal<Registry>().physical[handle] = {device};
}

void retainPhysical(std::uint64_t handle) {
    auto& physical = immortal<Registry>().physical;
    const std::lock_guard lock(registryMutex());
    if (const auto found = physical.find(handle); found != physical.end()) ++found->second.uses;
}

void releasePhysical(std::uint64_t handle) {
    const std::lock_guard lock(registryMutex());
    immortal<Registry>().dropUse(handle, spool::now());
}

void mapPhysical(Api api, std::uint64_t address, std::uint64_t size, std::uint64_t handle,
                 std::uint64_t offset) {
    spool::AllocationRecord mapping{address, size, MemoryKind::Device};
    {
        auto& registry = immortal<Registry>();
        const std::lock_guard lock(registryMutex());
        // Memory from another process is known only by its mappings.
        if (const auto found = registry.physical.find(handle); found != registry.physical.end()) {
            ++found->second.uses;
            registry.mappings[address] = handle;
            mapping.device = found->second.device;
            mapping.parent = handle;
            mapping.offset = offset;
        }
    }
    addAllocation(api, mapping, {}, true);
}

void unmapPhysical(Api api, std::uint64_t address, std::uint64_t size, Time time) {
    removeAllocations(api, address, size, time);
    auto& registry = immortal<Registry>();
    const std::lock_guard lock(registryMutex());
    auto mapping = registry.mappings.lower_bound(address);
    for (; mapping != registry.mappings.end() && mapping->first - address < size;
         mapping = registry.mappings.erase(mapping)) {
        registry.dropUse(mapping->second, time);
    }
}

}  // namespace lanescope::guest
