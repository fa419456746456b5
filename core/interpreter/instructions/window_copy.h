#pragma once

// Copies between a wave's lanes and a window of host memory that has been checked for all of them at once.

#include "core/interpreter/instructions/lane_memory.h"

namespace lanescope::interpreter {

/// Keeps a 64-bit value in one piece, since programs pass flags and values between threads that way.
inline u64 inOneRegister(u64 value) {
    asm("" : "+r"(value));
    return value;
}

template <unsigned Bytes>
void loadLaneFrom(const std::byte* from, Row* rows, std::size_t lane) {
    constexpr unsigned kPairs = Bytes / 8;
    for (unsigned pair = 0; pair < kPairs; ++pair) {
        u64 value = 0;
        std::memcpy(&value, from + 8 * pair, 8);
        value = inOneRegister(value);
        rows[2 * pair][lane] = static_cast<u32>(value);
        rows[2 * pair + 1][lane] = static_cast<u32>(value >> 32);
    }
    if constexpr (Bytes % 8 != 0) {
        std::conditional_t<Bytes == 1, u8, std::conditional_t<Bytes == 2, u16, u32>> value = 0;
        std::memcpy(&value, from + 8 * kPairs, sizeof value);
        rows[2 * kPairs][lane] = value;
    }
}

template <unsigned Bytes>
void storeLaneTo(std::byte* to, const Row* rows, std::size_t lane) {
    constexpr unsigned kPairs = Bytes / 8;
    for (unsigned pair = 0; pair < kPairs; ++pair) {
        const u64 value = inOneRegister(joinWords(rows[2 * pair][lane], rows[2 * pair + 1][lane]));
        std::memcpy(to + 8 * pair, &value, 8);
    }
    if constexpr (Bytes % 8 != 0) std::memcpy(to + 8 * kPairs, &rows[2 * kPairs][lane], Bytes % 8);
}

/// The range of the active lanes' offsets, and their pattern.
struct Extent {
    u32 lowest = ~0U;
    u32 highest = 0;

    u64 size(unsigned bytes) const { return u64{highest} - lowest + bytes; }
};

inline Extent extentOf(const Row& offsets, LaneMask lanes) {
    Row active;
    const Row* values = &offsets;
    if (lanes != kAllLanes) {
        broadcast(active, offsets[firstLane(lanes)]);
        copyLanes(active, offsets, lanes);
        values = &active;
    }
    Extent extent;
    for (const u32 offset : *values) {
        extent.lowest = std::min(extent.lowest, offset);
        extent.highest = std::max(extent.highest, offset);
    }
    return extent;
}

/// Lanes are looked at in blocks of one host vector. In most kernels a block's words are neighbours, or one
/// word.
constexpr std::size_t kBlockLanes = 8;

inline bool blocksHaveStride(const Row& offsets, u32 stride, std::size_t count) {
    using Block = u32 __attribute__((vector_size(kBlockLanes * sizeof(u32))));
    const Block steps = Block{0, 1, 2, 3, 4, 5, 6, 7} * stride;
    Block differences{};
    for (std::size_t first = 0; first < count; first += kBlockLanes) {
        Block block;
        std::memcpy(&block, &offsets[first], sizeof block);
        differences |= (block - steps) ^ offsets[first];
    }
    std::array<u64, 4> parts{};
    std::memcpy(parts.data(), &differences, sizeof differences);
    return (parts[0] | parts[1] | parts[2] | parts[3]) == 0;
}

/// Memory that has been checked for all active lanes.
struct Window {
    std::byte* start;
    u32 firstOffset;
    const Row& offsets;

    std::byte* at(std::size_t lane) const { return start + (offsets[lane] - firstOffset); }
};

/// For single words, and all of the first `Count` lanes.
template <std::size_t Count>
bool copyBlocks(const LaneAccess& access, const Window& window) {
    constexpr std::size_t kBlockBytes = kBlockLanes * sizeof(u32);
    const bool store = access.transfer.kind == Transfer::Kind::Store;
    const u32 stride = window.offsets[1] - window.offsets[0];
    if ((stride != 4 && (stride != 0 || store)) || !blocksHaveStride(window.offsets, stride, Count))
        return false;
    for (std::size_t first = 0; first < Count; first += kBlockLanes) {
        if (store) {
            std::memcpy(window.at(first), &(*access.data)[first], kBlockBytes);
        } else if (stride != 0) {
            std::memcpy(&(*access.loaded)[first], window.at(first), kBlockBytes);
        } else {
            u32 word = 0;
            std::memcpy(&word, window.at(first), sizeof word);
            std::fill_n(&(*access.loaded)[first], kBlockLanes, word);
        }
    }
    return true;
}

template <class Body>
void forActiveLanes(LaneMask lanes, Body body) {
    if (lanes != kAllLanes) return forEachLane(lanes, body);
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kMaxLanes; ++lane) body(lane);
}

template <unsigned Bytes>
void copyLanesOfSize(const LaneAccess& access, const Window& window) {
    if (access.transfer.kind == Transfer::Kind::Store) {
        forActiveLanes(access.lanes, [window, data = access.data](std::size_t lane) {
            storeLaneTo<Bytes>(window.at(lane), data, lane);
        });
    } else {
        forActiveLanes(access.lanes, [window, loaded = access.loaded](std::size_t lane) {
            loadLaneFrom<Bytes>(window.at(lane), loaded, lane);
        });
    }
}

inline void copyWindow(const LaneAccess& access, const Window& window) {
    switch (access.transfer.bytes) {
    case 1: return copyLanesOfSize<1>(access, window);
    case 2: return copyLanesOfSize<2>(access, window);
    case 8: return copyLanesOfSize<8>(access, window);
    case 12: return copyLanesOfSize<12>(access, window);
    case 16: return copyLanesOfSize<16>(access, window);
    default:
        if (access.lanes == kAllLanes && copyBlocks<kMaxLanes>(access, window)) return;
        if (access.lanes == kAllLanes >> 32 && copyBlocks<32>(access, window)) return;
        copyLanesOfSize<4>(access, window);
    }
}

}  // namespace lanescope::interpreter
