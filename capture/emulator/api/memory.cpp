// Pools, allocation and pinning.

#include <algorithm>
#include <atomic>

#include "capture/emulator/api/support.h"

using namespace lanescope::emulator;

namespace {

template <class Body>
hsa_status_t withPool(hsa_amd_memory_pool_t handle, Body body) noexcept {
    return withRuntime([&](Runtime& runtime) {
        const Pool* pool = runtime.findPool(handle);
        return pool ? body(runtime, *pool) : static_cast<hsa_status_t>(HSA_STATUS_ERROR_INVALID_MEMORY_POOL);
    });
}

hsa_amd_memory_pool_access_t accessOf(const Agent& agent, const Pool& pool) {
    if (pool.owner == &agent) return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
    // HIP reads this as a card without a large BAR, and so never touches device memory from the host.
    if (!agent.isGpu() || pool.segment != HSA_AMD_SEGMENT_GLOBAL)
        return HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
    return HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
}

hsa_amd_memory_pool_link_info_t pcieLink() {
    hsa_amd_memory_pool_link_info_t link{};
    link.atomic_support_32bit = link.atomic_support_64bit = true;
    link.link_type = HSA_AMD_LINK_INFO_TYPE_PCIE;
    link.numa_distance = 20;
    return link;
}

/// HIP's first small host allocation, made as it starts, is the barrier of launches that span GPUs. HIP never
/// clears it, and with poison in it those launches hang.
bool holdsMultiGridBarrier(const Pool& pool, std::size_t size) {
    static std::atomic_flag made;
    return !pool.owner->isGpu() && size < kPageSize && !made.test_and_set();
}

hsa_amd_pointer_info_t describe(const Region& region) {
    const Backing& backing = *Backing::of(region);
    hsa_amd_pointer_info_t info{};
    info.type =
        backing.kind == Backing::Kind::Pinned ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA;
    info.agentBaseAddress = reinterpret_cast<void*>(region.address);
    info.hostBaseAddress = backing.pool->owner->isGpu() ? nullptr : region.host;
    info.sizeInBytes = region.size;
    info.agentOwner = handleOf<hsa_agent_t>(backing.pool->owner);
    info.global_flags = backing.pool->flags;
    return info;
}

}  // namespace

hsa_status_t pointerInfo(const void* pointer, hsa_amd_pointer_info_t* info, void* (*allocate)(size_t),
                         uint32_t* agentCount, hsa_agent_t** agents)
    LANESCOPE_EXPORT_AS(hsa_amd_pointer_info);
hsa_status_t pointerInfo(const void* pointer, hsa_amd_pointer_info_t* info, void* (*allocate)(size_t),
                         uint32_t* agentCount, hsa_agent_t** agents) {
    return withRuntime([&](Runtime& runtime) {
        if (!pointer || !info || info->size == 0) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        const RegionPtr region = runtime.memory().find(addressOf(pointer));
        // Managed memory is the operating system's, and HIP counts on not finding it here.
        const bool known =
            region && Backing::of(*region) && Backing::of(*region)->kind != Backing::Kind::Managed;
        hsa_amd_pointer_info_t result = known ? describe(*region) : hsa_amd_pointer_info_t{};
        // The structure has grown over the releases, and the caller says how much of it it has.
        result.size = std::min<std::uint32_t>(info->size, sizeof result);
        std::memcpy(info, &result, result.size);

        if (!known || !allocate || !agentCount || !agents) return HSA_STATUS_SUCCESS;
        *agentCount = 0;
        *agents = static_cast<hsa_agent_t*>(allocate(runtime.agents().size() * sizeof(hsa_agent_t)));
        if (!*agents) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
        for (const Agent& agent : runtime.agents()) {
            if (accessOf(agent, *Backing::of(*region)->pool) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
                continue;
            (*agents)[(*agentCount)++] = handleOf<hsa_agent_t>(&agent);
        }
        return HSA_STATUS_SUCCESS;
    });
}

extern "C" {

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t memory_pool, void* data), void* data) {
    return withAgent(agent, [&](Runtime&, const Agent& found) {
        return visitEach(found.pools, [&](const Pool& pool) {
            return callback(handleOf<hsa_amd_memory_pool_t>(&pool), data);
        });
    });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute, void* value) {
    return withPool(memory_pool, [&](Runtime&, const Pool& pool) {
        const bool global = pool.segment == HSA_AMD_SEGMENT_GLOBAL;
        switch (static_cast<std::uint32_t>(attribute)) {
        case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: return answer<std::uint32_t>(value, pool.segment);
        case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return answer<std::uint32_t>(value, pool.flags);
        case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE: return answer<std::size_t>(value, pool.size);
        case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: return answer<bool>(value, global);
        case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
        case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
        case kPoolRecommendedGranule: return answer<std::size_t>(value, global ? kPageSize : 0);
        case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL: return answer<bool>(value, !pool.owner->isGpu());
        case kPoolLocation: return answer<std::uint32_t>(value, pool.owner->isGpu() ? 1 : 0);
        default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        }
    });
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void* value) {
    return withPool(memory_pool, [&](Runtime& runtime, const Pool& pool) {
        const Agent* found = runtime.findAgent(agent);
        if (!found) return HSA_STATUS_ERROR_INVALID_AGENT;
        const hsa_amd_memory_pool_access_t access = accessOf(*found, pool);
        const bool linked = access == HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
        switch (attribute) {
        case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS: return answer<std::uint32_t>(value, access);
        case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
            return answer<std::uint32_t>(value, linked ? 1 : 0);
        case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
            return linked ? answer<hsa_amd_memory_pool_link_info_t>(value, pcieLink()) : HSA_STATUS_SUCCESS;
        default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        }
    });
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size, uint32_t,
                                          void** ptr) {
    return withPool(memory_pool, [&](Runtime& runtime, const Pool& pool) {
        if (size == 0 || !ptr) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        if (pool.segment != HSA_AMD_SEGMENT_GLOBAL) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
        const std::uint64_t address = runtime.memory().allocate(pool, size);
        if (holdsMultiGridBarrier(pool, size)) std::memset(runtime.memory().find(address)->host, 0, size);
        return answer<std::uint64_t>(ptr, address);
    });
}

hsa_status_t hsa_amd_memory_pool_free(void* ptr) {
    return withRuntime([&](Runtime& runtime) {
        return !ptr || runtime.memory().free(addressOf(ptr)) ? HSA_STATUS_SUCCESS
                                                             : HSA_STATUS_ERROR_INVALID_ALLOCATION;
    });
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t* agents, const uint32_t*,
                                         const void* ptr) {
    return withRuntime([&](Runtime& runtime) {
        const RegionPtr region = runtime.memory().find(addressOf(ptr));
        if (num_agents == 0 || !agents || !region || !Backing::of(*region))
            return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        return visitEach(std::span(agents, num_agents), [&](hsa_agent_t handle) {
            const Agent* agent = runtime.findAgent(handle);
            const bool possible = agent && accessOf(*agent, *Backing::of(*region)->pool) !=
                                               HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
            if (!possible) return HSA_STATUS_ERROR_INVALID_AGENT;
            if (agent->isGpu()) runtime.memory().setAccess(*agent, *region, HSA_ACCESS_PERMISSION_RW);
            return HSA_STATUS_SUCCESS;
        });
    });
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* host_ptr, size_t size, hsa_agent_t*, int,
                                         hsa_amd_memory_pool_t pool, uint32_t, void** agent_ptr) {
    return withPool(pool, [&](Runtime& runtime, const Pool& found) {
        if (!host_ptr || size == 0 || !agent_ptr || found.owner->isGpu())
            return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        const std::span host(static_cast<std::byte*>(host_ptr), size);
        if (!isMapped(host)) return HSA_STATUS_ERROR;
        return answer<std::uint64_t>(agent_ptr, runtime.memory().pin(host, found));
    });
}

hsa_status_t hsa_amd_memory_unlock(void* host_ptr) {
    return withRuntime([&](Runtime& runtime) {
        return runtime.memory().unpin(host_ptr) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
    });
}

// These two are hints that AMD's runtime ignores as well.
hsa_status_t hsa_memory_register(void* ptr, size_t size) {
    return ptr && size == 0 ? HSA_STATUS_ERROR_INVALID_ARGUMENT : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_deregister(void*, size_t) {
    return HSA_STATUS_SUCCESS;
}

}  // extern "C"
