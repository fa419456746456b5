#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>

#include "core/interpreter/observer.h"

namespace lanescope::lanes {

/// What memory held at one moment, as far as it has been written since. The memory is made of whole pages.
class SavedPages {
public:
    static constexpr std::size_t kPageSize = 1024;

    void save(std::span<std::byte> bytes);
    void restore() const;
    /// Takes in those of the moment that followed.
    void absorb(SavedPages& later) { m_pages.merge(later.m_pages); }
    std::uint64_t size() const { return m_pages.size() * kPageSize; }

private:
    std::unordered_map<std::byte*, std::array<std::byte, kPageSize>> m_pages;
    const std::byte* m_last = nullptr;
};

}  // namespace lanescope::lanes
