#include "capture/hip/device_memory.h"

#include <unordered_map>

#include "capture/guest/memory_map.h"
#include "capture/guest/process.h"
#include "capture/hip/devices.h"
#include "capture/hip/hooks.h"
#include "capture/hip/scanner.h"
#include "capture/hip/streams.h"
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

struct Owned {
    int device = 0;
    Time allocated = 0;
};

struct Registry {
    /// What a reset of its device would free, by address or handle.
    std::unordered_map<std::uint64_t, Owned> owned;
    /// By their addresses on the host.
    std::map<std::uint64_t, RegisteredRange> registered;
    /// By their stand-ins in the host's memory.
    std::unordered_map<Handle, Variable> variables;
};

constinit std::atomic<bool> hasManagedVariables = false;

void addAllocation(const spool::DumpedRegion& region) {
    const bool isOnDevice = region.kind == MemoryKind::Device || region.kind == MemoryKind::Global;
    guest::addAllocation(
        Api::Hip, {region.address, region.size, region.kind, isOnDevice ? currentDevice() : -1}, region.name);
}

void noteOwner(Handle memory) {
    describeDevices();
    const Owned owned{currentDevice(), spool::now()};
    const std::lock_guard lock(guest::registryMutex());
    if (memory) guest::immortal<Registry>().owned[addressOf(memory)] = owned;
}

/// A runtime that has no memory nodes allocates and frees at once, even in a stream that is being captured.
bool becomesMemoryNode(const Call& call, Handle stream) {
    return isCapturing(call, stream) && exists(Function::hipGraphAddMemAllocNode);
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
    addAllocation({addressOf(valueAt<Handle>(address)), pitch ? *pitch * size : size, kind});
    noteOwner(valueAt<Handle>(address));
}

void AllocateInStream::after(Call& call) const {
    if (becomesMemoryNode(call, stream)) return;
    describeDevices();
    const int device =
        addressOf(stream) <= kPerThreadStream ? currentDevice() : real::hipGetStreamDeviceId(stream);
    guest::addAllocation(Api::Hip, {addressOf(valueAt<Handle>(address)), size, MemoryKind::Device, device});
}

guest::ArrayShape arrayOf(Handle channelFormat, Extent extent, std::uint32_t flags, std::uint32_t levels) {
    const auto format = valueAt<ChannelFormat>(channelFormat);
    const std::int64_t bits = std::int64_t{format.x} + format.y + format.z + format.w;
    return {extent.width, extent.height, extent.depth, static_cast<std::uint64_t>(bits / 8), flags, levels};
}

guest::ArrayShape driverArrayOf(Handle descriptor) {
    const auto array = valueAt<ArrayDescriptor>(descriptor);
    return {array.width, array.height, 0, array.channels * guest::ArrayShape::bytesOfFormat(array.format)};
}

guest::ArrayShape driverVolumeOf(Handle descriptor, std::uint32_t levels) {
    const auto [extent, format, channels, flags] = valueAt<VolumeDescriptor>(descriptor);
    return {extent.width, extent.height, extent.depth, channels * guest::ArrayShape::bytesOfFormat(format),
            flags,        levels};
}

void AllocateArray::after(Call&) const {
    const auto handle = valueAt<Handle>(array);
    spool::store(
        spool::AllocationRecord{addressOf(handle), shape.bytes(), MemoryKind::Array, currentDevice()},
        spool::now());
    noteOwner(handle);
}

void RegisterManagedVariable::after(Call&) const {
    addAllocation({addressOf(valueAt<Handle>(address)), size, MemoryKind::Managed, name ? name : ""});
    hasManagedVariables = true;
}

void bindManagedVariables() {
    if (!hasManagedVariables) return;
    // It binds them before it finds that there is nothing to launch.
    const OwnCalls own;
    real::hipModuleLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
}

void AllocateVolume::after(Call&) const {
    const auto volume = valueAt<PitchedPointer>(memory);
    addAllocation(
        {addressOf(volume.pointer), volume.pitch * extent.height * extent.depth, MemoryKind::Device});
    noteOwner(volume.pointer);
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
    const spool::AllocationRecord view{
        .address = range.deviceAddress, .size = range.size, .kind = MemoryKind::Host, .parent = start};
    lock.unlock();
    guest::addAllocation(Api::Hip, view);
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
    if (!address) return;
    guest::removeAllocations(Api::Hip, addressOf(address), size, begun);
    auto& owned = guest::immortal<Registry>().owned;
    const std::lock_guard lock(guest::registryMutex());
    const auto found = owned.find(addressOf(address));
    if (found != owned.end() && found->second.allocated <= begun) owned.erase(found);
}

void ReleaseInStream::after(Call& call) const {
    if (!becomesMemoryNode(call, stream)) release.after(call);
}

void ReleaseDevice::after(Call&) {
    forgetScanner(currentDevice());
    const int device = currentDevice();
    std::vector<std::uint64_t> gone;
    {
        const std::lock_guard lock(guest::registryMutex());
        std::erase_if(guest::immortal<Registry>().owned, [&](const auto& entry) {
            if (entry.second.device == device) gone.push_back(entry.first);
            return entry.second.device == device;
        });
    }
    for (const std::uint64_t address : gone) guest::removeAllocations(Api::Hip, address, 1, spool::now());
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
