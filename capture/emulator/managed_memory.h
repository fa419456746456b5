#pragma once

// Managed memory, and the advice that programs give about it. HIP maps it from the operating system and then
// announces it. Advice changes nothing here; it is kept so that programs can read it back. Thread-safe.

#include <compare>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "capture/emulator/memory.h"

namespace lanescope::emulator {

class ManagedMemory {
public:
    struct Attribute {
        std::uint64_t kind = 0;
        /// For the attributes that each agent has.
        std::uint64_t agent = 0;

        friend auto operator<=>(const Attribute&, const Attribute&) = default;
    };

    explicit ManagedMemory(Memory& memory) : m_memory(memory) {}

    /// Takes over `range` if it is a fresh mapping. Throws std::bad_alloc when the pool has no room.
    void announce(const Pool& pool, std::span<std::byte> range);
    /// Frees the managed allocation that starts at `address`; false if there is none.
    bool release(std::uint64_t address);

    /// Does nothing outside managed memory. Zero is every attribute's first value.
    void set(std::uint64_t address, std::uint64_t size, Attribute attribute, std::uint64_t value);
    /// Empty unless all pages of the range agree.
    std::optional<std::uint64_t> get(std::uint64_t address, std::uint64_t size, Attribute attribute);

private:
    struct Allocation {
        std::uint64_t size = 0;
        std::map<Attribute, std::vector<std::uint64_t>> pages;
    };

    /// Empty unless one allocation holds the range.
    std::span<std::uint64_t> pagesOf(std::uint64_t address, std::uint64_t size, Attribute attribute);

    Memory& m_memory;
    /// Recursive, because an allocator may call munmap while it is held.
    std::recursive_mutex m_mutex;
    std::map<std::uint64_t, Allocation> m_allocations;
};

}  // namespace lanescope::emulator
