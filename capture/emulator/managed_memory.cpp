#include "capture/emulator/managed_memory.h"

#include <algorithm>
#include <new>

namespace lanescope::emulator {

void ManagedMemory::announce(const Pool& pool, std::span<std::byte> range) {
    // HIP withdraws advice in the same words, and may do so for any memory.
    const auto address = reinterpret_cast<std::uint64_t>(range.data());
    if (range.empty() || m_memory.find(address)) return;
    if (range.size() > m_memory.available(pool)) throw std::bad_alloc();
    if (!isUntouched(range)) return;
    m_memory.adopt(pool, range);
    const std::scoped_lock lock(m_mutex);
    m_allocations[address].size = range.size();
}

bool ManagedMemory::release(std::uint64_t address) {
    std::unique_lock lock(m_mutex);
    const auto removed = m_allocations.extract(address);
    lock.unlock();
    return !removed.empty() && m_memory.free(address);
}

void ManagedMemory::set(std::uint64_t address, std::uint64_t size, Attribute attribute, std::uint64_t value) {
    const std::scoped_lock lock(m_mutex);
    std::ranges::fill(pagesOf(address, size, attribute), value);
}

std::optional<std::uint64_t> ManagedMemory::get(std::uint64_t address, std::uint64_t size,
                                                Attribute attribute) {
    const std::scoped_lock lock(m_mutex);
    const std::span<std::uint64_t> pages = pagesOf(address, size, attribute);
    if (pages.empty() || std::ranges::adjacent_find(pages, std::not_equal_to()) != pages.end())
        return std::nullopt;
    return pages.front();
}

std::span<std::uint64_t> ManagedMemory::pagesOf(std::uint64_t address, std::uint64_t size,
                                                Attribute attribute) {
    const auto above = m_allocations.upper_bound(address);
    if (above == m_allocations.begin() || size == 0) return {};
    auto& [start, allocation] = *std::prev(above);
    const std::uint64_t offset = address - start;
    if (offset >= allocation.size || size > allocation.size - offset) return {};
    std::vector<std::uint64_t>& pages = allocation.pages[attribute];
    pages.resize((allocation.size - 1) / kPageSize + 1);
    return {&pages[offset / kPageSize], &pages[(offset + size - 1) / kPageSize] + 1};
}

}  // namespace lanescope::emulator
