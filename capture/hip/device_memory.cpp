#include "capture/hip/device_memory.h"

#include <unordered_map>

#include "capture/guest/memory_map.h"
#include "capture/guest/process.h"
#include "capture/hip/hooks.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

struct Variable {
    std::string name;
    std::uint64_t size = 0;
};

struct RegisteredRange {
    std::uint64_t size = 0;
    /// 0 until the program has been told of one that differs from the host's.
    std::uint64_t deviceAddress = 0;
};

struct Registry {
    /// By their addresses on the host.
    std::map<std::uint64_t, RegisteredRange> registered;
    /// By their stand-ins in the host's memory.
    std::unordered_map<Handle, Variable> variables;
};

constinit std::atomic<bool> hasManagedVariables = false;

void addAllocation(const spool::DumpedRegion& region, bool isMapping = false) {
    guest::addAllocation(Api::Hip, {region.address, region.size, region.kind}, region.name, isMapping);
}

void addRangeAround(Handle pointer, MemoryKind kind, const char* name = "") {
    if (const auto region = askRuntimeAbout(addressOf(pointer))) {
        addAllocation({region->address, region->size, kind, name});
    }
}

}  // namespace

std::optional<spool::DumpedRegion> askRuntimeAbout(std::uint64_t address) {
    Handle base = nullptr;
    std::uint64_t size = 0;
    const OwnCalls own;
    const bool found =
        real::hipMemGetAddressRange(&base, &size, reinterpret_cast<Handle>(address)) == kSuccess;
    if (!found || address - addressOf(base) >= size) return std::nullopt;
    return spool::DumpedRegion{addressOf(base), size};
}

void Allocate::after(Call&) const {
    addAllocation(
        {addressOf(valueAt<Handle>(address)), pitch ? *pitch * size : size, kind, name ? name : ""});
}

void RegisterManagedVariable::after(Call& call) const {
    allocate.after(call);
    hasManagedVariables = true;
}

void bindManagedVariables() {
    if (!hasManagedVariables) return;
    // It binds them before it finds that there is nothing to launch.
    const OwnCalls own;
    real::hipModuleLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
}

void MapMemory::after(Call&) const {
    addAllocation({addressOf(address), size, MemoryKind::Device}, true);
}

void AllocateVolume::after(Call&) const {
    const auto volume = valueAt<PitchedPointer>(memory);
    addAllocation(
        {addressOf(volume.pointer), volume.pitch * extent.height * extent.depth, MemoryKind::Device});
}

void ImportMemory::after(Call&) const {
    addRangeAround(valueAt<Handle>(address), MemoryKind::Device);
}

void MapHostMemory::after(Call&) const {
    const std::uint64_t mapped = addressOf(valueAt<Handle>(deviceAddress));
    if (mapped == addressOf(hostAddress)) return;
    std::unique_lock lock(guest::registryMutex());
    auto& registered = guest::immortal<Registry>().registered;
    const auto above = registered.upper_bound(addressOf(hostAddress));
    if (above == registered.begin()) return;
    auto& [start, range] = *std::prev(above);
    const std::uint64_t offset = addressOf(hostAddress) - start;
    if (offset >= range.size || range.deviceAddress != 0) return;
    range.deviceAddress = mapped - offset;
    const spool::DumpedRegion region{range.deviceAddress, range.size, MemoryKind::Host};
    lock.unlock();
    addAllocation(region);
}

void RegisterHostMemory::after(Call&) const {
    addAllocation({addressOf(address), size, MemoryKind::Host});
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().registered[addressOf(address)] = {size};
}

void UnregisterHostMemory::after(Call& call) const {
    release.after(call);
    std::unique_lock lock(guest::registryMutex());
    const auto node = guest::immortal<Registry>().registered.extract(addressOf(release.address));
    lock.unlock();
    if (node && node.mapped().deviceAddress != 0)
        guest::removeAllocations(Api::Hip, node.mapped().deviceAddress, 1, release.begun);
}

void Release::before(Call&) {
    begun = spool::now();
}

void Release::after(Call&) const {
    if (address) guest::removeAllocations(Api::Hip, addressOf(address), size, begun);
}

void RegisterVariable::after(Call&) const {
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().variables[hostVariable] = {name ? name : "", size};
}

void FindVariable::after(Call&) const {
    std::unique_lock lock(guest::registryMutex());
    const auto& variables = guest::immortal<Registry>().variables;
    const auto found = variables.find(hostVariable);
    if (found == variables.end()) return;
    const Variable variable = found->second;
    lock.unlock();
    addAllocation({addressOf(valueAt<Handle>(address)), variable.size, MemoryKind::Global, variable.name});
}

void FindModuleVariable::after(Call&) const {
    if (!address || !name) return;
    if (!size) return addRangeAround(*address, kind, name);
    addAllocation({addressOf(*address), *size, kind, name});
}

}  // namespace lanescope::hip
