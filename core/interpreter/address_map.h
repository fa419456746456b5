#pragma once

// The only way in which a kernel reaches host memory.
//
// Threading: any thread may map and unmap while kernels run. A running thread keeps the few regions that it
// uses in a cache of its own, so an access takes no lock. A new region is visible at once. An unmapped one
// leaves those caches at the end of each wave's time slice, some microseconds later; until then the caches
// share its `owner`. So memory that is freed by its owner's deleter is never touched after it is freed.

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <shared_mutex>
#include <string>

#include "core/base/bytes.h"

namespace lanescope::interpreter {

/// Flat addresses in these two windows of 4 GiB reach the work-group's LDS and the lane's private memory.
/// Their high halves belong in amd_queue_t. No region can lie in them, or in the scratch window.
inline constexpr std::uint64_t kSharedAperture = 0x0001'0000'0000'0000;
inline constexpr std::uint64_t kPrivateAperture = 0x0002'0000'0000'0000;
/// Where each wave sees its own scratch memory, through its buffer descriptor and flat_scratch.
inline constexpr std::uint64_t kScratchWindow = 0x0000'F000'0000'0000;
inline constexpr std::uint64_t kWindowSize = std::uint64_t{1} << 32;

/// A range of device addresses, exact to the byte, and the host memory behind it.
struct Region {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    /// For atomics, this must be congruent to `address` modulo 8.
    std::byte* host = nullptr;
    bool writable = true;
    /// Instructions are decoded when first reached, and kept until the region is unmapped.
    bool executable = false;
    /// What a fault calls it, to follow "the end of": "a device allocation", "the kernel's arguments".
    std::string label;
    /// Keeps `host` alive. Without one, the memory must outlive every kernel that may touch it.
    std::shared_ptr<void> owner;
};

class CodeCache;

class AddressMap {
public:
    /// Throws Error if the region overlaps another or a window. An empty region is ignored.
    void map(Region region);

    /// Removes the region that starts at `address`; false if there is none.
    bool unmap(std::uint64_t address);

    /// The region that holds `address`, or null.
    std::shared_ptr<const Region> find(std::uint64_t address) const;

    /// The region that lies closest to `address`, or null if there is none at all.
    std::shared_ptr<const Region> nearest(std::uint64_t address) const;

    /// Copy out of and into device memory. False, with part of it copied, if a byte is unmapped (or
    /// read-only).
    bool read(std::uint64_t address, std::span<std::byte> bytes) const;
    bool write(std::uint64_t address, ByteView bytes) const;

    /// The decoded instructions of the executable region that holds `address`, or null.
    std::shared_ptr<CodeCache> code(std::uint64_t address) const;

    /// Changes whenever a region is unmapped.
    std::uint64_t generation() const { return m_generation.load(std::memory_order_acquire); }

private:
    struct Entry {
        std::shared_ptr<const Region> region;
        std::shared_ptr<CodeCache> code;
    };

    const Entry* entryAt(std::uint64_t address) const;

    mutable std::shared_mutex m_mutex;
    std::map<std::uint64_t, Entry> m_entries;
    std::atomic<std::uint64_t> m_generation = 0;
};

}  // namespace lanescope::interpreter
