#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "core/interpreter/address_map.h"

namespace lanescope::replaying {

/// Where a replay puts code that has no recorded address, and the runtime's own memory. No process has
/// addresses this high.
inline constexpr std::uint64_t kSpareCodeAddress = 0x0000'C000'0000'0000;
inline constexpr std::uint64_t kRuntimeMemoryAddress = 0x0000'D000'0000'0000;

/// Memory as both the kernel and the host see it.
struct Block {
    std::uint64_t address = 0;
    std::span<std::byte> bytes;

    /// The caller has checked that the value lies within the block.
    template <class T>
    T get(std::uint64_t offset) const {
        T value;
        std::memcpy(&value, bytes.data() + offset, sizeof value);
        return value;
    }
    template <class T>
    void set(std::uint64_t offset, const T& value) const {
        std::memcpy(bytes.data() + offset, &value, sizeof value);
    }
};

/// Hands out what the HIP runtime would give a launch, and a dump therefore lacks.
class RuntimeMemory {
public:
    explicit RuntimeMemory(interpreter::AddressMap& map) : m_map(map) {}

    /// Zeroes, which live as long as the map. `label` is Region::label. Throws Error.
    Block allocate(std::uint64_t size, std::string label);

    /// The address of the next block. Going back to it frees all that have been made since.
    std::uint64_t mark() const { return m_next; }
    void goBackTo(std::uint64_t mark);

private:
    std::vector<std::uint64_t> m_blocks;
    interpreter::AddressMap& m_map;
    std::uint64_t m_next = kRuntimeMemoryAddress;
};

}  // namespace lanescope::replaying
