// Virtual memory management, which the headers of ROCm 5 lack. A handle is an allocation's address.

#include "capture/emulator/api/support.h"

using namespace lanescope::emulator;

namespace {

hsa_status_t validIf(bool condition) {
    return condition ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

}  // namespace

// The wanted address is only a hint.
hsa_status_t reserveAligned(void** address, size_t size, uint64_t, uint64_t alignment, uint64_t)
    LANESCOPE_EXPORT_AS(hsa_amd_vmem_address_reserve_align);
hsa_status_t reserveAligned(void** address, size_t size, uint64_t, uint64_t alignment, uint64_t) {
    return withRuntime([&](Runtime& runtime) {
        if (!address || size == 0) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        return answer<std::uint64_t>(address, runtime.virtualMemory().reserve(size, alignment));
    });
}

hsa_status_t reserve(void** address, size_t size, uint64_t wanted, uint64_t flags)
    LANESCOPE_EXPORT_AS(hsa_amd_vmem_address_reserve);
hsa_status_t reserve(void** address, size_t size, uint64_t wanted, uint64_t flags) {
    return reserveAligned(address, size, wanted, kPageSize, flags);
}

hsa_status_t freeAddresses(void* address, size_t) LANESCOPE_EXPORT_AS(hsa_amd_vmem_address_free);
hsa_status_t freeAddresses(void* address, size_t) {
    return withRuntime(
        [&](Runtime& runtime) { return validIf(runtime.virtualMemory().release(addressOf(address))); });
}

hsa_status_t createHandle(hsa_amd_memory_pool_t pool, size_t size, uint32_t, uint64_t, void** handle)
    LANESCOPE_EXPORT_AS(hsa_amd_vmem_handle_create);
hsa_status_t createHandle(hsa_amd_memory_pool_t pool, size_t size, uint32_t, uint64_t, void** handle) {
    if (size % kPageSize != 0) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    return hsa_amd_memory_pool_allocate(pool, size, 0, handle);
}

// Its mappings keep the bytes alive.
hsa_status_t releaseHandle(void* handle) LANESCOPE_EXPORT_AS(hsa_amd_vmem_handle_release);
hsa_status_t releaseHandle(void* handle) {
    return hsa_amd_memory_pool_free(handle);
}

hsa_status_t mapHandle(void* address, size_t size, size_t offset, void* handle, uint64_t)
    LANESCOPE_EXPORT_AS(hsa_amd_vmem_map);
hsa_status_t mapHandle(void* address, size_t size, size_t offset, void* handle, uint64_t) {
    return withRuntime([&](Runtime& runtime) {
        return validIf(runtime.virtualMemory().map(addressOf(address), size, addressOf(handle), offset));
    });
}

hsa_status_t unmapHandles(void* address, size_t size) LANESCOPE_EXPORT_AS(hsa_amd_vmem_unmap);
hsa_status_t unmapHandles(void* address, size_t size) {
    return withRuntime([&](Runtime& runtime) {
        const std::vector<RegionPtr> mappings = runtime.virtualMemory().mappingsOf(addressOf(address), size);
        for (const RegionPtr& mapping : mappings) runtime.memory().unmap(mapping->address);
        return validIf(!mappings.empty());
    });
}

struct AccessDescription {
    hsa_access_permission_t permissions;
    hsa_agent_t agent;
};

hsa_status_t setAccess(void* address, size_t size, const AccessDescription* descriptions, size_t count)
    LANESCOPE_EXPORT_AS(hsa_amd_vmem_set_access);
hsa_status_t setAccess(void* address, size_t size, const AccessDescription* descriptions, size_t count) {
    return visitEach(std::span(descriptions, count), [&](const AccessDescription& description) {
        return withAgent(description.agent, [&](Runtime& runtime, const Agent& gpu) {
            if (!gpu.isGpu()) return HSA_STATUS_ERROR_INVALID_AGENT;
            const std::vector<RegionPtr> mappings =
                runtime.virtualMemory().mappingsOf(addressOf(address), size);
            for (const RegionPtr& mapping : mappings)
                runtime.memory().setAccess(gpu, *mapping, description.permissions);
            return validIf(!mappings.empty());
        });
    });
}

hsa_status_t getAccess(void* address, uint32_t* permissions, hsa_agent_t agent)
    LANESCOPE_EXPORT_AS(hsa_amd_vmem_get_access);
hsa_status_t getAccess(void* address, uint32_t* permissions, hsa_agent_t agent) {
    return withAgent(agent, [&](Runtime& runtime, const Agent& found) {
        if (!runtime.memory().find(addressOf(address))) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
        const RegionPtr seen =
            found.isGpu() ? runtime.memory().seenBy(found).find(addressOf(address)) : nullptr;
        if (!seen) return answer<std::uint32_t>(permissions, 0);
        return answer<std::uint32_t>(permissions,
                                     seen->writable ? HSA_ACCESS_PERMISSION_RW : HSA_ACCESS_PERMISSION_RO);
    });
}
