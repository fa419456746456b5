#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace lanescope::emulator {

constexpr std::size_t kPageSize = 4096;

/// What every word of fresh memory holds. It is a huge number and not a NaN, because a NaN passes the usual
/// check, `abs(got - expected) > tolerance`.
constexpr std::uint32_t kPoison = 0xDEADBEEF;

/// Owns a range of the process's address space, aligned as a card's allocations are and followed by a spare
/// page, so that an overrun does not land in a neighbour. Making one throws std::bad_alloc on failure.
class Pages {
public:
    Pages() = default;
    Pages(Pages&& other) noexcept;
    Pages& operator=(Pages&& other) noexcept;
    ~Pages();

    /// Addresses only: touching them faults.
    static Pages reserved(std::size_t size);
    static Pages zeroed(std::size_t size);
    /// A large range costs memory only as it is written.
    static Pages poisoned(std::size_t size);
    /// Takes over a mapping that somebody else made, and poisons it. It has no spare page.
    static Pages adopted(std::span<std::byte> mapping);

    std::byte* data() const { return m_data; }
    /// The spare page counts.
    bool holds(std::uint64_t address) const {
        return m_data && address - reinterpret_cast<std::uint64_t>(m_data) < m_mappedSize;
    }

private:
    Pages(std::size_t size, int protection);

    std::byte* m_data = nullptr;
    std::size_t m_mappedSize = 0;
};

/// Whether the process has pages behind all of `range`.
bool isMapped(std::span<std::byte> range);
/// Whether the process may write to the page that holds `byte`.
bool isWritable(std::byte* byte);
/// Whether `range` is mapped from a page boundary, and nothing has touched it yet.
bool isUntouched(std::span<std::byte> range);

}  // namespace lanescope::emulator
