#include "capture/emulator/memory.h"

#include <algorithm>
#include <new>

#include "capture/emulator/agents.h"
#include "core/base/error.h"

namespace lanescope::emulator {
namespace {

constexpr std::size_t kFreesRemembered = 4096;

}  // namespace

std::uint64_t Backing::address() const {
    return reinterpret_cast<std::uint64_t>(addresses.data() ? addresses.data() : storage.data());
}

std::uint64_t Memory::allocate(const Pool& pool, std::size_t size) {
    if (size > available(pool)) throw std::bad_alloc();
    const auto backing = makeBacking(Backing::Kind::Allocation, pool, Pages::poisoned(size), size);
    map({.address = backing->address(),
         .size = wholeWords(size),
         .host = backing->storage.data(),
         .label = pool.owner->isGpu() ? "a device allocation" : "a pinned or managed allocation",
         .owner = backing});
    const std::scoped_lock lock(m_mutex);
    m_used[pool.owner] += wholeWords(size);
    return backing->address();
}

bool Memory::free(std::uint64_t address) {
    const RegionPtr region = find(address);
    const Backing* backing = region ? Backing::of(*region) : nullptr;
    if (!backing || backing->kind != Backing::Kind::Allocation || !unmap(address)) return false;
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

void Memory::allow(const Agent& gpu, const Region& region) {
    const std::scoped_lock lock(m_mappingMutex);
    interpreter::AddressMap& view = m_views[gpu.gpuIndex()];
    if (find(region.address).get() == &region && !view.find(region.address)) view.map(region);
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
    auto found = std::ranges::find_if(pins.regions, [&](const RegionPtr& region) {
        return Backing::of(*region)->pool == &pool && region->size >= host.size();
    });
    if (found == pins.regions.end()) found = pins.regions.insert(found, mapPin(host, pool));
    ++pins.count;
    return (*found)->address;
}

RegionPtr Memory::mapPin(std::span<std::byte> host, const Pool& pool) {
    const auto backing = std::make_shared<Backing>(Backing{.kind = Backing::Kind::Pinned, .pool = &pool});
    const auto mapAt = [&](std::uint64_t address) {
        map({.address = address,
             .size = host.size(),
             .host = host.data(),
             .label = "a range of registered host memory",
             .owner = backing});
        return find(address);
    };
    const auto hostAddress = reinterpret_cast<std::uint64_t>(host.data());
    const auto mapElsewhere = [&] {
        const std::uint64_t offset = hostAddress % kPageSize;
        backing->addresses = Pages::reserved(offset + host.size());
        return mapAt(backing->address() + offset);
    };

    // HIP pins what the program registers as fine-grained, and pageable memory that it copies as
    // coarse-grained. It keeps the second kind pinned long after the copy, so those get addresses that the
    // program never sees.
    if (!pool.isFineGrained()) return mapElsewhere();
    try {
        return mapAt(hostAddress);
    } catch (const Error&) {
        return mapElsewhere();  // It overlaps an earlier pin.
    }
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

std::shared_ptr<Backing> Memory::makeBacking(Backing::Kind kind, const Pool& pool, Pages storage,
                                             std::size_t size) const {
    Pages addresses = m_strict && pool.owner->isGpu() ? Pages::reserved(size) : Pages();
    return std::make_shared<Backing>(Backing{kind, &pool, std::move(storage), std::move(addresses)});
}

}  // namespace lanescope::emulator
