#include "capture/emulator/memory.h"

#include <algorithm>
#include <new>

#include "capture/emulator/agents.h"

namespace lanescope::emulator {
namespace {

constexpr std::size_t kFreesRemembered = 4096;
constexpr std::size_t kSmallAllocation = 64 << 10;

const char* labelOf(const Backing& allocation) {
    if (allocation.kind == Backing::Kind::Managed) return "a managed allocation";
    return allocation.pool->owner->isGpu() ? "a device allocation" : "a pinned host allocation";
}

}  // namespace

std::uint64_t Backing::address() const {
    return reinterpret_cast<std::uint64_t>(addresses.data() ? addresses.data() : storage.data());
}

std::uint64_t Memory::allocate(const Pool& pool, std::size_t size) {
    if (size > available(pool)) throw std::bad_alloc();
    const bool inHeap = isHidden(pool) && size < kSmallAllocation;
    const auto backing =
        makeBacking(Backing::Kind::Allocation, pool, inHeap ? Pages() : Pages::poisoned(size), size);
    if (inHeap) backing->words.assign(wholeWords(size) / sizeof kPoison, kPoison);
    return addAllocation(backing, size);
}

void Memory::adopt(const Pool& pool, std::span<std::byte> mapping) {
    addAllocation(makeBacking(Backing::Kind::Managed, pool, Pages::adopted(mapping), mapping.size()),
                  mapping.size());
}

std::uint64_t Memory::addAllocation(const std::shared_ptr<Backing>& backing, std::size_t size) {
    auto* inHeap = reinterpret_cast<std::byte*>(backing->words.data());
    map({.address = backing->address(),
         .size = wholeWords(size),
         .host = inHeap ? inHeap : backing->storage.data(),
         .label = labelOf(*backing),
         .owner = backing});
    const std::scoped_lock lock(m_mutex);
    m_used[backing->pool->owner] += wholeWords(size);
    return backing->address();
}

bool Memory::free(std::uint64_t address) {
    const RegionPtr region = find(address);
    const Backing* backing = region ? Backing::of(*region) : nullptr;
    const bool allocated =
        backing && (backing->kind == Backing::Kind::Allocation || backing->kind == Backing::Kind::Managed);
    if (!allocated || !unmap(address)) return false;
    const std::scoped_lock lock(m_mutex);
    m_used[backing->pool->owner] -= region->size;
    if (m_freed.size() == kFreesRemembered) m_freed.pop_front();
    m_freed.push_back({region->address, region->size});
    return true;
}

bool Memory::wasFreed(std::uint64_t address) const {
    const std::scoped_lock lock(m_mutex);
    return std::ranges::any_of(m_freed,
                               [address](Range freed) { return address - freed.address < freed.size; });
}

bool Memory::isPageable(std::uint64_t address) const {
    // The spare pages behind a region are mapped as well, and the next region may be the nearer one.
    for (const std::uint64_t back : {std::size_t{0}, kPageSize, 2 * kPageSize}) {
        const RegionPtr nearest = m_all.nearest(address - back);
        const Backing* backing = nearest ? Backing::of(*nearest) : nullptr;
        if (backing && (backing->storage.holds(address) || backing->addresses.holds(address))) return false;
    }
    return !find(address) && isMapped({reinterpret_cast<std::byte*>(address), 1});
}

void Memory::map(const Region& region) {
    const Backing* backing = Backing::of(region);
    const std::scoped_lock lock(m_mappingMutex);
    m_all.map(region);
    if (backing && backing->kind == Backing::Kind::Alias) return;
    if (backing && backing->pool->owner->isGpu()) {
        m_views[backing->pool->owner->gpuIndex()].map(region);
    } else {
        for (interpreter::AddressMap& view : m_views) view.map(region);
    }
}

bool Memory::unmap(std::uint64_t address) {
    const std::scoped_lock lock(m_mappingMutex);
    for (interpreter::AddressMap& view : m_views) view.unmap(address);
    return m_all.unmap(address);
}

void Memory::setAccess(const Agent& gpu, const Region& region, hsa_access_permission_t access) {
    const std::scoped_lock lock(m_mappingMutex);
    if (find(region.address).get() != &region) return;
    Region seen = region;
    seen.writable &= (access & HSA_ACCESS_PERMISSION_WO) != 0;
    interpreter::AddressMap& view = m_views[gpu.gpuIndex()];
    const RegionPtr before = view.find(region.address);
    // A kernel may be using it, so it must not vanish for a moment when nothing changes.
    if (before && access != 0 && before->writable == seen.writable) return;
    view.unmap(region.address);
    if (access != 0) view.map(std::move(seen));
}

const interpreter::AddressMap& Memory::seenBy(const Agent& gpu) const {
    return m_views[gpu.gpuIndex()];
}

std::uint64_t Memory::available(const Pool& pool) const {
    const std::scoped_lock lock(m_mutex);
    const auto used = m_used.find(pool.owner);
    return used == m_used.end() ? pool.size : pool.size - std::min(used->second, pool.size);
}

std::uint64_t Memory::pin(std::span<std::byte> host, const Pool& pool) {
    const std::scoped_lock lock(m_mutex);
    Pins& pins = m_pins[host.data()];
    const auto found = std::ranges::find_if(pins.regions, [&](const RegionPtr& region) {
        return Backing::of(*region)->pool == &pool && region->size >= host.size();
    });
    const std::uint64_t address = found == pins.regions.end() ? mapPin(host, pool, pins) : (*found)->address;
    ++pins.count;
    return address;
}

std::uint64_t Memory::mapPin(std::span<std::byte> host, const Pool& pool, Pins& pins) {
    const auto hostAddress = reinterpret_cast<std::uint64_t>(host.data());
    const std::uint64_t offset = hostAddress % kPageSize;
    const auto backing = std::make_shared<Backing>(Backing{
        .kind = Backing::Kind::Pinned, .pool = &pool, .addresses = Pages::reserved(offset + host.size())});
    const auto mapAt = [&](std::uint64_t address) {
        map({.address = address,
             .size = host.size(),
             .host = host.data(),
             .writable = isWritable(host.data()),
             .label = "a range of registered host memory",
             .owner = backing});
        pins.regions.push_back(find(address));
    };
    // HIP 5.2 cannot unregister memory whose device address is the host's.
    mapAt(backing->address() + offset);

    // With today's drivers, kernels reach registered memory at the host's address too. HIP pins that as
    // fine-grained. The coarse-grained pins are pageable memory, which stays pinned long after it was copied.
    if (pool.isFineGrained() && !overlapsRegion(hostAddress, host.size())) mapAt(hostAddress);
    return backing->address() + offset;
}

bool Memory::overlapsRegion(std::uint64_t address, std::uint64_t size) const {
    // Any region that the range meets is no further from its middle than those that it misses.
    const auto meets = [&](const RegionPtr& region) {
        return region && (region->address - address < size || address - region->address < region->size);
    };
    return meets(find(address)) || meets(find(address + size - 1)) ||
           meets(m_all.nearest(address + size / 2));
}

bool Memory::unpin(const void* host) {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_pins.find(host);
    if (found == m_pins.end() || found->second.count == 0) return false;
    if (--found->second.count > 0) return true;
    for (const RegionPtr& region : found->second.regions) unmap(region->address);
    m_pins.erase(found);
    return true;
}

std::shared_ptr<Backing> Memory::makeImage(const Pool& pool, std::size_t size) const {
    return makeBacking(Backing::Kind::CodeObject, pool, Pages::zeroed(size), size);
}

void Memory::share(std::span<std::byte> host, std::string label) {
    map({.address = reinterpret_cast<std::uint64_t>(host.data()),
         .size = host.size(),
         .host = host.data(),
         .label = std::move(label)});
}

bool Memory::isHidden(const Pool& pool) const {
    return m_strict && pool.owner->isGpu();
}

std::shared_ptr<Backing> Memory::makeBacking(Backing::Kind kind, const Pool& pool, Pages storage,
                                             std::size_t size) const {
    Pages addresses = isHidden(pool) ? Pages::reserved(size) : Pages();
    return std::make_shared<Backing>(Backing{kind, &pool, std::move(storage), std::move(addresses)});
}

}  // namespace lanescope::emulator
