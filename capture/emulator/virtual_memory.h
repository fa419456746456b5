#pragma once

// Addresses that the program reserves and then maps allocations into (hipMemAddressReserve, hipMemMap).
// Thread-safe.

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "capture/emulator/memory.h"

namespace lanescope::emulator {

class VirtualMemory {
public:
    explicit VirtualMemory(Memory& memory) : m_memory(memory) {}

    /// Throws std::bad_alloc.
    std::uint64_t reserve(std::uint64_t size, std::uint64_t alignment);
    /// False unless a reservation starts at `address` and has nothing mapped into it.
    bool release(std::uint64_t address);

    /// Shows part of an allocation at a reserved address; false if it does not fit. No kernel reaches it yet.
    bool map(std::uint64_t address, std::uint64_t size, std::uint64_t allocation, std::uint64_t offset);
    /// The mappings that make up exactly this range, or none.
    std::vector<RegionPtr> mappingsOf(std::uint64_t address, std::uint64_t size) const;

private:
    struct Reservation {
        Pages pages;
        std::uint64_t size = 0;
    };

    Memory& m_memory;
    std::mutex m_mutex;
    std::map<std::uint64_t, Reservation> m_reservations;
};

}  // namespace lanescope::emulator
