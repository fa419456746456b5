#include "core/interpreter/address_map.h"

#include <fmt/core.h>

#include <cstring>
#include <mutex>

#include "core/base/error.h"
#include "core/interpreter/code_cache.h"

namespace lanescope::interpreter {
namespace {

bool overlaps(const Region& region, std::uint64_t address, std::uint64_t size) {
    return region.address - address < size || address - region.address < region.size;
}

/// Calls `copy(region, offset in it, bytes done, count)` for each region that the range crosses.
template <class Copy>
bool forEachPiece(const AddressMap& map, std::uint64_t address, std::size_t size, Copy copy) {
    for (std::size_t done = 0; done < size;) {
        const auto region = map.find(address + done);
        if (!region) return false;
        const std::uint64_t offset = address + done - region->address;
        const std::size_t count = std::min<std::uint64_t>(size - done, region->size - offset);
        if (!copy(*region, offset, done, count)) return false;
        done += count;
    }
    return true;
}

}  // namespace

void AddressMap::map(Region region) {
    if (region.size == 0) return;
    const auto refuse = [&](std::string_view other) {
        throw Error(fmt::format("The {} bytes of device memory at {:#x} overlap {}.", region.size,
                                region.address, other));
    };
    if (region.address + region.size < region.address) refuse("the end of the address space");
    for (const std::uint64_t window : {kSharedAperture, kPrivateAperture, kScratchWindow}) {
        if (overlaps(region, window, kWindowSize)) refuse("addresses that the GPU reserves");
    }

    const std::unique_lock lock(m_mutex);
    const auto after = m_entries.lower_bound(region.address + region.size);
    if (after != m_entries.begin()) {
        const Region& before = *std::prev(after)->second.region;
        if (overlaps(region, before.address, before.size)) refuse(before.label);
    }
    auto shared = std::make_shared<const Region>(std::move(region));
    auto code = shared->executable ? std::make_shared<CodeCache>(shared) : nullptr;
    m_entries.emplace_hint(after, shared->address, Entry{shared, std::move(code)});
}

bool AddressMap::unmap(std::uint64_t address) {
    // Declared before the lock, so that the owner's deleter runs after the lock is released.
    decltype(m_entries)::node_type removed;
    const std::unique_lock lock(m_mutex);
    removed = m_entries.extract(address);
    if (removed) m_generation.fetch_add(1, std::memory_order_release);
    return !removed.empty();
}

const AddressMap::Entry* AddressMap::entryAt(std::uint64_t address) const {
    const auto after = m_entries.upper_bound(address);
    if (after == m_entries.begin()) return nullptr;
    const Entry& entry = std::prev(after)->second;
    return address - entry.region->address < entry.region->size ? &entry : nullptr;
}

std::shared_ptr<const Region> AddressMap::find(std::uint64_t address) const {
    const std::shared_lock lock(m_mutex);
    const Entry* entry = entryAt(address);
    return entry != nullptr ? entry->region : nullptr;
}

std::shared_ptr<CodeCache> AddressMap::code(std::uint64_t address) const {
    const std::shared_lock lock(m_mutex);
    const Entry* entry = entryAt(address);
    return entry != nullptr ? entry->code : nullptr;
}

std::shared_ptr<const Region> AddressMap::nearest(std::uint64_t address) const {
    const std::shared_lock lock(m_mutex);
    const auto after = m_entries.upper_bound(address);
    if (after == m_entries.begin()) return after == m_entries.end() ? nullptr : after->second.region;
    const auto& before = std::prev(after)->second.region;
    const std::uint64_t end = before->address + before->size;
    const bool beforeIsNearer =
        after == m_entries.end() || address < end || address - end <= after->first - address;
    return beforeIsNearer ? before : after->second.region;
}

bool AddressMap::read(std::uint64_t address, std::span<std::byte> bytes) const {
    return forEachPiece(*this, address, bytes.size(),
                        [&](const Region& region, auto offset, auto done, auto count) {
                            std::memcpy(bytes.data() + done, region.host + offset, count);
                            return true;
                        });
}

bool AddressMap::write(std::uint64_t address, ByteView bytes) const {
    return forEachPiece(*this, address, bytes.size(),
                        [&](const Region& region, auto offset, auto done, auto count) {
                            if (region.writable)
                                std::memcpy(region.host + offset, bytes.data() + done, count);
                            return region.writable;
                        });
}

}  // namespace lanescope::interpreter
