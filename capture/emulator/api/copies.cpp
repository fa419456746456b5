// Copies made by the copy engines. HIP makes others with kernels of its own.

#include <fmt/core.h>

#include "capture/emulator/api/support.h"
#include "core/base/error.h"

using namespace lanescope::emulator;

namespace {

constexpr std::uint32_t kOnlyEngine = 1;

[[noreturn]] void throwUnreachable(std::uint64_t address, std::uint64_t size) {
    throw lanescope::Error(
        fmt::format("A copy of {} bytes at {:#x} was refused, because no allocation that the GPU can reach "
                    "holds them all.",
                    size, address));
}

Copy::Side locate(const Memory& memory, std::uint64_t address, std::uint64_t size) {
    if (size == 0) return {};
    RegionPtr region = memory.find(address);
    if (!region || size > region->size - (address - region->address)) throwUnreachable(address, size);
    std::byte* data = region->host + (address - region->address);
    return {std::move(region), data};
}

Copy::Side locateBox(const Memory& memory, const hsa_pitched_ptr_t& box, hsa_dim3_t corner, hsa_dim3_t size) {
    if (size.x == 0 || size.y == 0 || size.z == 0) return {};
    const auto offsetOf = [&box](hsa_dim3_t at) {
        const auto offset = at.x + __uint128_t{box.pitch} * at.y + __uint128_t{box.slice} * at.z;
        return static_cast<std::uint64_t>(std::min<__uint128_t>(offset, UINT64_MAX));
    };
    Copy::Side side =
        locate(memory, addressOf(box.base) + offsetOf(corner), offsetOf({size.x, size.y - 1, size.z - 1}));
    side.rowPitch = box.pitch;
    side.slicePitch = box.slice;
    return side;
}

/// Ranges that the program has mapped side by side are one buffer to it. Others end with their region.
std::vector<Copy> piecesOf(const Memory& memory, std::uint64_t to, std::uint64_t from, std::uint64_t size) {
    const auto longestPiece = [&memory](std::uint64_t address) {
        const RegionPtr region = memory.find(address);
        const Backing* backing = region ? Backing::of(*region) : nullptr;
        return backing && backing->kind == Backing::Kind::Alias ? region->address + region->size - address
                                                                : UINT64_MAX;
    };
    std::vector<Copy> pieces;
    std::uint64_t done = 0;
    do {
        const std::uint64_t count =
            std::min({size - done, longestPiece(to + done), longestPiece(from + done)});
        pieces.push_back({.to = locate(memory, to + done, count),
                          .from = locate(memory, from + done, count),
                          .rowSize = count});
        done += count;
    } while (done < size);
    return pieces;
}

hsa_status_t submit(CopyEngine& engine, std::vector<Copy> pieces, std::span<const hsa_signal_t> dependencies,
                    hsa_signal_t completion) {
    pieces.front().dependencies = signalsOf(dependencies);
    pieces.back().completion = Signal::from(completion);
    if (!pieces.back().completion) return HSA_STATUS_ERROR_INVALID_SIGNAL;
    engine.submit(std::move(pieces));
    return HSA_STATUS_SUCCESS;
}

CopyEngine& engineBetween(Agent& to, Agent& from) {
    if (to.isGpu() == from.isGpu()) return from.localCopies;
    return to.isGpu() ? to.uploads : from.downloads;
}

/// Unlike an engine, the host can also copy pageable memory.
Copy::Side locateAnywhere(const Memory& memory, const void* pointer, std::uint64_t size) {
    if (memory.find(addressOf(pointer))) return locate(memory, addressOf(pointer), size);
    return {nullptr, static_cast<std::byte*>(const_cast<void*>(pointer))};
}

}  // namespace

extern "C" {

hsa_status_t hsa_memory_copy(void* dst, const void* src, size_t size) {
    return withRuntime([&](Runtime& runtime) {
        if (!dst || !src) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        const Copy::Side to = locateAnywhere(runtime.memory(), dst, size);
        const Copy::Side from = locateAnywhere(runtime.memory(), src, size);
        if (size > 0) std::memmove(to.data, from.data, size);
        return HSA_STATUS_SUCCESS;
    });
}

hsa_status_t hsa_amd_memory_async_copy(void* dst, hsa_agent_t dst_agent, const void* src,
                                       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t* dep_signals, hsa_signal_t completion_signal) {
    return withAgent(dst_agent, [&](Runtime& runtime, Agent& to) {
        Agent* from = runtime.findAgent(src_agent);
        if (!from) return HSA_STATUS_ERROR_INVALID_AGENT;
        return submit(engineBetween(to, *from),
                      piecesOf(runtime.memory(), addressOf(dst), addressOf(src), size),
                      {dep_signals, num_dep_signals}, completion_signal);
    });
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t* dst, const hsa_dim3_t* dst_offset,
                                            const hsa_pitched_ptr_t* src, const hsa_dim3_t* src_offset,
                                            const hsa_dim3_t* range, hsa_agent_t copy_agent,
                                            hsa_amd_copy_direction_t dir, uint32_t num_dep_signals,
                                            const hsa_signal_t* dep_signals, hsa_signal_t completion_signal) {
    return withAgent(copy_agent, [&](Runtime& runtime, Agent& gpu) {
        if (!dst || !dst_offset || !src || !src_offset || !range) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        const Copy copy{.to = locateBox(runtime.memory(), *dst, *dst_offset, *range),
                        .from = locateBox(runtime.memory(), *src, *src_offset, *range),
                        .rowSize = range->x,
                        .rows = range->y,
                        .slices = range->z};
        Agent& to = dir == hsaHostToDevice || dir == hsaDeviceToDevice ? gpu : runtime.cpu();
        Agent& from = dir == hsaDeviceToHost || dir == hsaDeviceToDevice ? gpu : runtime.cpu();
        return submit(engineBetween(to, from), {copy}, {dep_signals, num_dep_signals}, completion_signal);
    });
}

// Nothing has to move, so this is an empty copy.
hsa_status_t hsa_amd_svm_prefetch_async(void* ptr, size_t size, hsa_agent_t agent, uint32_t num_dep_signals,
                                        const hsa_signal_t* dep_signals, hsa_signal_t completion_signal) {
    return withAgent(agent, [&](Runtime& runtime, Agent& to) {
        runtime.managedMemory().set(addressOf(ptr), size, {HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION},
                                    agent.handle);
        return submit(to.uploads, {Copy{}}, {dep_signals, num_dep_signals}, completion_signal);
    });
}

}  // extern "C"

hsa_status_t copyOnEngine(void* to, hsa_agent_t toAgent, const void* from, hsa_agent_t fromAgent, size_t size,
                          uint32_t dependencyCount, const hsa_signal_t* dependencies, hsa_signal_t completion,
                          uint32_t engine, bool) LANESCOPE_EXPORT_AS(hsa_amd_memory_async_copy_on_engine);
hsa_status_t copyOnEngine(void* to, hsa_agent_t toAgent, const void* from, hsa_agent_t fromAgent, size_t size,
                          uint32_t dependencyCount, const hsa_signal_t* dependencies, hsa_signal_t completion,
                          uint32_t engine, bool) {
    if (engine != kOnlyEngine) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    return hsa_amd_memory_async_copy(to, toAgent, from, fromAgent, size, dependencyCount, dependencies,
                                     completion);
}

hsa_status_t freeEngines(hsa_agent_t to, hsa_agent_t, uint32_t* mask)
    LANESCOPE_EXPORT_AS(hsa_amd_memory_copy_engine_status);
hsa_status_t freeEngines(hsa_agent_t to, hsa_agent_t, uint32_t* mask) {
    return withAgent(to, [&](Runtime&, Agent&) { return answer<std::uint32_t>(mask, kOnlyEngine); });
}

hsa_status_t preferredEngines(hsa_agent_t to, hsa_agent_t from, uint32_t* mask)
    LANESCOPE_EXPORT_AS(hsa_amd_memory_get_preferred_copy_engine);
hsa_status_t preferredEngines(hsa_agent_t to, hsa_agent_t from, uint32_t* mask) {
    return freeEngines(to, from, mask);
}
