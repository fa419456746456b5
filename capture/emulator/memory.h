#pragma once

// Everything that the emulated GPUs can address.
//
// A region's device addresses are those of the host bytes behind it, except where a card would keep the two
// sides apart: device memory in strict mode, and the program's own memory once it is pinned. Regions are
// shared, so a kernel or a copy that has found one keeps its bytes alive even if the program frees it
// meanwhile. All functions are thread-safe.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "capture/emulator/hsa.h"
#include "capture/emulator/pages.h"
#include "core/interpreter/address_map.h"

namespace lanescope::emulator {

struct Agent;
struct Pool;

using interpreter::Region;
using RegionPtr = std::shared_ptr<const Region>;

/// Regions end at a whole word, because compilers widen a uniform load of one or two bytes to its word.
constexpr std::uint64_t wholeWords(std::uint64_t size) {
    return (size + 3) / 4 * 4;
}

/// The `owner` of every region, but for the runtime's own signals and queues.
struct Backing {
    enum class Kind { Allocation, Managed, Pinned, CodeObject, Alias };

    /// Null for a region that has none.
    static const Backing* of(const Region& region) { return static_cast<const Backing*>(region.owner.get()); }

    std::uint64_t address() const;

    Kind kind = Kind::Allocation;
    const Pool* pool = nullptr;
    /// Empty where the bytes are the program's own.
    Pages storage;
    /// Empty where the device's addresses are the host's.
    Pages addresses;
    /// In place of `storage` for a small allocation with `addresses`. Pages of the two kinds would alternate,
    /// and soon use up the mappings that Linux allows a process.
    std::vector<std::uint32_t> words;
    /// For an alias, the allocation whose bytes it shows.
    RegionPtr original;
};

class Memory {
public:
    /// With `strict`, the host faults when it touches device memory.
    Memory(std::size_t gpuCount, bool strict) : m_strict(strict), m_views(gpuCount) {}

    /// Poisoned memory. Throws std::bad_alloc when the pool or the host has no room.
    std::uint64_t allocate(const Pool& pool, std::size_t size);
    /// Makes managed memory of the program's fresh mapping, which free() will unmap.
    void adopt(const Pool& pool, std::span<std::byte> mapping);
    bool free(std::uint64_t address);
    std::uint64_t available(const Pool& pool) const;

    /// Lets the device reach the program's own bytes, at the address returned. Pins may overlap and repeat.
    std::uint64_t pin(std::span<std::byte> host, const Pool& pool);
    bool unpin(const void* host);

    /// Zeroed memory for a code object, which nothing reaches until its segments are mapped.
    std::shared_ptr<Backing> makeImage(const Pool& pool, std::size_t size) const;
    /// Maps one of the runtime's own structures.
    void share(std::span<std::byte> host, std::string label);

    /// Device memory is reached by its own GPU, an alias by none, and all other memory by every GPU. Throws
    /// Error on overlap.
    void map(const Region& region);
    bool unmap(std::uint64_t address);
    /// Sets what the kernels of `gpu` may do to a region, until that is unmapped.
    void setAccess(const Agent& gpu, const Region& region, hsa_access_permission_t access);

    /// What the kernels of `gpu` reach.
    const interpreter::AddressMap& seenBy(const Agent& gpu) const;
    RegionPtr find(std::uint64_t address) const { return m_all.find(address); }
    bool overlapsRegion(std::uint64_t address, std::uint64_t size) const;
    /// Whether `address` was in one of the allocations freed last.
    bool wasFreed(std::uint64_t address) const;
    /// Whether `address` is in the program's ordinary memory.
    bool isPageable(std::uint64_t address) const;

private:
    /// The pins of one host address. Unpinning does not say which it means, so all stay until the last goes.
    struct Pins {
        std::size_t count = 0;
        std::vector<RegionPtr> regions;
    };

    struct Range {
        std::uint64_t address = 0;
        std::uint64_t size = 0;
    };

    std::uint64_t addAllocation(const std::shared_ptr<Backing>& backing, std::size_t size);
    std::shared_ptr<Backing> makeBacking(Backing::Kind kind, const Pool& pool, Pages storage,
                                         std::size_t size) const;
    std::uint64_t mapPin(std::span<std::byte> host, const Pool& pool, Pins& pins);
    /// Whether the host is kept out of the pool's addresses.
    bool isHidden(const Pool& pool) const;

    const bool m_strict;
    /// Held while regions are mapped or unmapped, so that the views always agree with m_all.
    std::mutex m_mappingMutex;
    interpreter::AddressMap m_all;
    /// One for each GPU.
    std::deque<interpreter::AddressMap> m_views;

    mutable std::mutex m_mutex;
    std::deque<Range> m_freed;
    std::map<const void*, Pins> m_pins;
    std::map<const Agent*, std::uint64_t> m_used;
};

}  // namespace lanescope::emulator
