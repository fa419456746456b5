#include "core/lanes/access_cost.h"

#include <algorithm>
#include <bit>

namespace lanescope::lanes {
namespace {

using interpreter::kMaxLanes;
using interpreter::LaneMask;
using interpreter::MemoryAccess;
using Addresses = std::array<std::uint64_t, kMaxLanes>;

constexpr std::uint32_t kBanks = 32;
constexpr std::uint32_t kBankWidth = 4;

/// In ascending order, each once.
std::span<const std::uint64_t> distinctAddresses(const MemoryAccess& access, LaneMask lanes,
                                                 Addresses& room) {
    auto* end = room.begin();
    for (; lanes != 0; lanes &= lanes - 1) *end++ = access.addressOf(std::countr_zero(lanes));
    if (!std::is_sorted(room.begin(), end)) std::sort(room.begin(), end);
    return {room.begin(), std::unique(room.begin(), end)};
}

/// Visits once each aligned unit that the accesses touch.
template <class Visit>
void forEachUnit(std::span<const std::uint64_t> addresses, std::uint32_t size, std::uint32_t unitSize,
                 Visit visit) {
    const int shift = std::countr_zero(unitSize);
    std::uint64_t next = 0;
    for (const std::uint64_t address : addresses) {
        for (next = std::max(next, address >> shift); next <= (address + size - 1) >> shift; ++next)
            visit(next);
    }
}

}  // namespace

AccessCost globalCost(const MemoryAccess& access, std::uint32_t lineSize) {
    Addresses room;
    const auto addresses = distinctAddresses(access, access.lanes, room);
    AccessCost cost;
    forEachUnit(addresses, access.size, lineSize, [&](std::uint64_t) { ++cost.actual; });
    cost.ideal = std::min(cost.actual, (addresses.size() * access.size + lineSize - 1) / lineSize);
    return cost;
}

AccessCost ldsCost(const MemoryAccess& access) {
    // As many lanes go together as the banks could serve at once.
    const std::uint32_t together =
        std::max(kBanks * kBankWidth / std::max(std::bit_ceil(access.size), kBankWidth), 1U);
    AccessCost cost;
    for (std::uint32_t first = 0; first < kMaxLanes; first += together) {
        const LaneMask lanes = access.lanes & ((LaneMask{1} << together) - 1) << first;
        if (lanes == 0) continue;
        Addresses room;
        std::array<std::uint32_t, kBanks> words{};
        forEachUnit(distinctAddresses(access, lanes, room), access.size, kBankWidth,
                    [&](std::uint64_t word) { ++words[word % kBanks]; });
        cost.actual += std::ranges::max(words);
        ++cost.ideal;
    }
    return cost;
}

}  // namespace lanescope::lanes
