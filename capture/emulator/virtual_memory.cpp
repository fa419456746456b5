#include "capture/emulator/virtual_memory.h"

#include <new>

namespace lanescope::emulator {

std::uint64_t VirtualMemory::reserve(std::uint64_t size, std::uint64_t alignment) {
    const std::uint64_t slack = alignment > kPageSize ? alignment : 0;
    if (size + slack < size) throw std::bad_alloc();
    Pages pages = Pages::reserved(size + slack);
    auto address = reinterpret_cast<std::uint64_t>(pages.data());
    if (slack > 0) address += slack - address % slack;
    const std::scoped_lock lock(m_mutex);
    m_reservations.emplace(address, Reservation{std::move(pages), size});
    return address;
}

bool VirtualMemory::release(std::uint64_t address) {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_reservations.find(address);
    if (found == m_reservations.end() || m_memory.overlapsRegion(address, found->second.size)) return false;
    m_reservations.erase(found);
    return true;
}

bool VirtualMemory::map(std::uint64_t address, std::uint64_t size, std::uint64_t allocation,
                        std::uint64_t offset) {
    const auto fits = [size](std::uint64_t at, std::uint64_t room) { return at < room && size <= room - at; };
    const RegionPtr original = m_memory.find(allocation);
    if (!original || !Backing::of(*original) || !fits(offset, original->size)) return false;
    if (size == 0 || (address | size | offset) % kPageSize != 0) return false;

    const std::scoped_lock lock(m_mutex);
    const auto above = m_reservations.upper_bound(address);
    if (above == m_reservations.begin()) return false;
    const auto& [start, reservation] = *std::prev(above);
    if (!fits(address - start, reservation.size) || m_memory.overlapsRegion(address, size)) return false;
    m_memory.map(
        {.address = address,
         .size = size,
         .host = original->host + offset,
         .label = "a range mapped with hipMemMap",
         .owner = std::make_shared<Backing>(Backing{
             .kind = Backing::Kind::Alias, .pool = Backing::of(*original)->pool, .original = original})});
    return true;
}

std::vector<RegionPtr> VirtualMemory::mappingsOf(std::uint64_t address, std::uint64_t size) const {
    std::vector<RegionPtr> mappings;
    for (std::uint64_t done = 0; done < size; done += mappings.back()->size) {
        RegionPtr region = m_memory.find(address + done);
        const Backing* backing = region ? Backing::of(*region) : nullptr;
        if (!backing || backing->kind != Backing::Kind::Alias) return {};
        if (region->address != address + done || region->size > size - done) return {};
        mappings.push_back(std::move(region));
    }
    return mappings;
}

}  // namespace lanescope::emulator
