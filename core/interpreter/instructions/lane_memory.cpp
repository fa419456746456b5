#include "core/interpreter/instructions/lane_memory.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;
using Space = MemoryAccess::Space;

/// One lane's data.
using Words = std::array<u32, 4>;

std::string describe(Kind kind, unsigned bytes) {
    const char* action = kind == Kind::Load ? "load from" : kind == Kind::Store ? "store to" : "atomic at";
    return fmt::format("{} {}-byte {}", bytes == 8 ? "An" : "A", bytes, action);
}

void report(Executor& executor, const LaneAccess& access, Space space, u64 base, const Row& offsets) {
    forEachLane(access.lanes, [&](unsigned lane) {
        executor.report({.space = space,
                         .kind = access.transfer.kind,
                         .lane = lane,
                         .address = base + offsets[lane],
                         .size = access.transfer.bytes});
    });
}

Words wordsOfLane(const Row* rows, unsigned words, unsigned lane) {
    Words value{};
    for (unsigned word = 0; word < words; ++word) value[word] = rows[word][lane];
    return value;
}

u64 operandOfLane(const Row* rows, unsigned words, unsigned lane) {
    return rows == nullptr ? 0 : joinWords(rows[0][lane], words == 2 ? rows[1][lane] : 0);
}

/// Gives a lane the old value, and returns the new one.
u64 applyAtomic(const LaneAccess& access, unsigned lane, u64 old) {
    const unsigned words = access.transfer.words();
    for (unsigned word = 0; word < words; ++word)
        access.loaded[word][lane] = static_cast<u32>(old >> 32 * word);
    return access.transfer.update(old, operandOfLane(access.data, words, lane),
                                  operandOfLane(access.second, words, lane));
}

/// One lane's access to memory that no other thread uses, or that is not accessed atomically.
void accessBytes(const LaneAccess& access, unsigned lane, std::byte* memory) {
    const Transfer& transfer = access.transfer;
    if (transfer.kind == Kind::Store) {
        std::memcpy(memory, wordsOfLane(access.data, transfer.words(), lane).data(), transfer.bytes);
        return;
    }
    Words old{};
    std::memcpy(old.data(), memory, transfer.bytes);
    if (transfer.kind == Kind::Atomic) {
        const u64 fresh = applyAtomic(access, lane, joinWords(old[0], old[1]));
        std::memcpy(memory, &fresh, transfer.bytes);
    } else {
        for (unsigned word = 0; word < transfer.words(); ++word) access.loaded[word][lane] = old[word];
    }
}

void requireAligned(Executor& executor, const LaneAccess& access, unsigned lane, u64 address) {
    if (access.transfer.kind != Kind::Atomic || address % access.transfer.bytes == 0) return;
    executor.fault(FaultKind::MisalignedAtomic,
                   fmt::format("{} {:#x} is not aligned to its size.",
                               describe(Kind::Atomic, access.transfer.bytes), address),
                   lane, address);
}

/// Keeps a 64-bit value in one piece, since programs pass flags and values between threads that way.
u64 inOneRegister(u64 value) {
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

Extent extentOf(const Row& offsets, LaneMask lanes) {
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

bool blocksHaveStride(const Row& offsets, u32 stride) {
    using Block = u32 __attribute__((vector_size(kBlockLanes * sizeof(u32))));
    const Block steps = Block{0, 1, 2, 3, 4, 5, 6, 7} * stride;
    Block differences{};
    for (std::size_t first = 0; first < kMaxLanes; first += kBlockLanes) {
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

/// For whole waves and single words.
bool copyBlocks(const LaneAccess& access, const Window& window) {
    constexpr std::size_t kBlockBytes = kBlockLanes * sizeof(u32);
    const bool store = access.transfer.kind == Kind::Store;
    const u32 stride = window.offsets[1] - window.offsets[0];
    if ((stride != 4 && (stride != 0 || store)) || !blocksHaveStride(window.offsets, stride)) return false;
    for (std::size_t first = 0; first < kMaxLanes; first += kBlockLanes) {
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
    if (access.transfer.kind == Kind::Store) {
        forActiveLanes(access.lanes, [window, data = access.data](std::size_t lane) {
            storeLaneTo<Bytes>(window.at(lane), data, lane);
        });
    } else {
        forActiveLanes(access.lanes, [window, loaded = access.loaded](std::size_t lane) {
            loadLaneFrom<Bytes>(window.at(lane), loaded, lane);
        });
    }
}

void copyWindow(const LaneAccess& access, const Window& window) {
    switch (access.transfer.bytes) {
    case 1: return copyLanesOfSize<1>(access, window);
    case 2: return copyLanesOfSize<2>(access, window);
    case 8: return copyLanesOfSize<8>(access, window);
    case 12: return copyLanesOfSize<12>(access, window);
    case 16: return copyLanesOfSize<16>(access, window);
    default:
        if (access.lanes != kAllLanes || !copyBlocks(access, window)) copyLanesOfSize<4>(access, window);
    }
}

/// Applies the atomics of lanes that share an address, in one step.
template <class T>
void updateAtomically(const LaneAccess& access, LaneMask lanes, std::byte* memory) {
    const std::atomic_ref cell(*reinterpret_cast<T*>(memory));
    T old = cell.load();
    T fresh = 0;
    do {
        fresh = old;
        forEachLane(lanes, [&](unsigned lane) { fresh = static_cast<T>(applyAtomic(access, lane, fresh)); });
    } while (!cell.compare_exchange_weak(old, fresh));
}

[[gnu::noinline]] void atomicsOnGlobal(Executor& executor, const LaneAccess& access, u64 base,
                                       const Row& offsets) {
    const unsigned bytes = access.transfer.bytes;
    for (LaneMask left = access.lanes; left != 0;) {
        const unsigned lane = firstLane(left);
        LaneMask sharers = 0;
        for (; left != 0 && offsets[firstLane(left)] == offsets[lane]; left &= left - 1)
            sharers |= left & (0 - left);

        const u64 address = base + offsets[lane];
        std::byte* memory = executor.regions().translate(address, bytes, true);
        if (memory == nullptr) faultGlobal(executor, Kind::Atomic, address, bytes, lane);
        requireAligned(executor, access, lane, address);
        requireAligned(executor, access, lane, reinterpret_cast<std::uintptr_t>(memory));
        if (bytes == 4) {
            updateAtomically<u32>(access, sharers, memory);
        } else {
            updateAtomically<u64>(access, sharers, memory);
        }
    }
}

/// An access that no one region holds may still lie in two that touch.
void accessAcrossRegions(Executor& executor, const LaneAccess& access, unsigned lane, u64 address) {
    const Transfer& transfer = access.transfer;
    const bool store = transfer.kind == Kind::Store;
    std::array<std::byte, sizeof(Words)> bytes{};
    for (unsigned i = 0; i < transfer.bytes; ++i) {
        const std::byte* byte = executor.regions().translate(address + i, 1, store);
        if (byte == nullptr) faultGlobal(executor, transfer.kind, address, transfer.bytes, lane);
        bytes[i] = *byte;
    }
    accessBytes(access, lane, bytes.data());
    if (store) executor.dispatch().memory().write(address, std::span(bytes).first(transfer.bytes));
}

[[gnu::noinline]] void globalByLane(Executor& executor, const LaneAccess& access, u64 base,
                                    const Row& offsets) {
    if (executor.observed()) report(executor, access, Space::Global, base, offsets);
    if (access.transfer.kind == Kind::Atomic) return atomicsOnGlobal(executor, access, base, offsets);
    forEachLane(access.lanes, [&](unsigned lane) {
        const u64 address = base + offsets[lane];
        std::byte* memory =
            executor.regions().translate(address, access.transfer.bytes, access.transfer.kind == Kind::Store);
        if (memory == nullptr) return accessAcrossRegions(executor, access, lane, address);
        LaneAccess one = access;
        one.lanes = LaneMask{1} << lane;
        copyWindow(one, {memory, offsets[lane], offsets});
    });
}

void globalByWave(Executor& executor, const LaneAccess& access, u64 base, const Row& offsets) {
    if (access.transfer.kind != Kind::Atomic && !executor.observed()) {
        const Extent extent = extentOf(offsets, access.lanes);
        std::byte* memory = executor.regions().translate(
            base + extent.lowest, extent.size(access.transfer.bytes), access.transfer.kind == Kind::Store);
        if (memory != nullptr) return copyWindow(access, {memory, extent.lowest, offsets});
    }
    globalByLane(executor, access, base, offsets);
}

[[gnu::noinline]] void sharedByLane(Executor& executor, const LaneAccess& access, const Row& offsets) {
    if (executor.observed()) report(executor, access, Space::Shared, 0, offsets);
    const std::span<std::byte> lds = executor.lds();
    forEachLane(access.lanes, [&](unsigned lane) {
        const std::size_t offset = offsets[lane];
        requireAligned(executor, access, lane, offset);
        if (offset + access.transfer.bytes <= lds.size())
            return accessBytes(access, lane, lds.data() + offset);
        std::array<std::byte, sizeof(Words)> padded{};
        const auto inside = lds.subspan(std::min(offset, lds.size()));
        std::ranges::copy(inside, padded.begin());
        accessBytes(access, lane, padded.data());
        std::copy_n(padded.begin(), inside.size(), inside.begin());
    });
}

void sharedByWave(Executor& executor, const LaneAccess& access, const Row& offsets) {
    const bool plain = access.transfer.kind != Kind::Atomic && !executor.observed();
    if (plain &&
        u64{extentOf(offsets, access.lanes).highest} + access.transfer.bytes <= executor.lds().size()) {
        return copyWindow(access, {executor.lds().data(), 0, offsets});
    }
    sharedByLane(executor, access, offsets);
}

/// Makes a lane's private memory exist up to the end of an access.
[[gnu::noinline]] void growScratch(Executor& executor, const LaneAccess& access, unsigned lane, u32 offset) {
    Wave& wave = executor.wave();
    const u64 end = u64{offset} + access.transfer.bytes;
    if (end > wave.privateSize) {
        executor.fault(
            FaultKind::PrivateOverflow,
            fmt::format(
                "{} offset {} is outside the work-item's {} bytes of private memory: a local array was "
                "overrun, or the stack overflowed.",
                describe(access.transfer.kind, access.transfer.bytes), static_cast<i32>(offset),
                formatCount(wave.privateSize)),
            lane, kPrivateAperture + offset);
    }
    Row poison;
    poison.fill(kPoison);
    wave.scratch.resize((end + 3) / 4, poison);
}

Row* scratchAt(Executor& executor, const LaneAccess& access, unsigned lane, u32 offset) {
    std::vector<Row>& scratch = executor.wave().scratch;
    if (u64{offset} + access.transfer.bytes > 4 * scratch.size()) growScratch(executor, access, lane, offset);
    return &scratch[offset / 4];
}

[[gnu::noinline]] void privateByLane(Executor& executor, const LaneAccess& access, const Row& offsets) {
    if (executor.observed()) report(executor, access, Space::Private, 0, offsets);
    const Transfer& transfer = access.transfer;
    forEachLane(access.lanes, [&](unsigned lane) {
        Row* rows = scratchAt(executor, access, lane, offsets[lane]);
        const unsigned skipped = offsets[lane] % 4;
        if (transfer.bytes == 4 && skipped == 0 && transfer.kind != Kind::Atomic) {
            if (transfer.kind == Kind::Store) (*rows)[lane] = (*access.data)[lane];
            (*access.loaded)[lane] = (*rows)[lane];
            return;
        }
        const unsigned count = (skipped + transfer.bytes + 3) / 4;
        std::array<u32, 5> words{};
        for (unsigned word = 0; word < count; ++word) words[word] = rows[word][lane];
        accessBytes(access, lane, reinterpret_cast<std::byte*>(words.data()) + skipped);
        for (unsigned word = 0; word < count; ++word) rows[word][lane] = words[word];
    });
}

void privateAtOneOffset(Executor& executor, const LaneAccess& access, u32 offset) {
    const Transfer& transfer = access.transfer;
    const bool aligned = offset % std::min<u32>(transfer.bytes, 4) == 0;
    if (!aligned || transfer.kind == Kind::Atomic || executor.observed()) {
        Row offsets;
        broadcast(offsets, offset);
        return privateByLane(executor, access, offsets);
    }
    Row* rows = scratchAt(executor, access, firstLane(access.lanes), offset);
    const bool store = transfer.kind == Kind::Store;
    if (transfer.bytes < 4) {
        const u32 shift = offset % 4 * 8;
        const u32 mask = lowBits<u32>(8 * transfer.bytes);
        Row value;
        if (store) {
            fillRow(value, [&](std::size_t lane) {
                return ((*rows)[lane] & ~(mask << shift)) | ((*access.data)[lane] & mask) << shift;
            });
        } else {
            fillRow(value, [&](std::size_t lane) { return (*rows)[lane] >> shift & mask; });
        }
        return copyLanes(store ? *rows : *access.loaded, value, access.lanes);
    }
    for (unsigned word = 0; word < transfer.words(); ++word) {
        copyLanes(store ? rows[word] : access.loaded[word], store ? access.data[word] : rows[word],
                  access.lanes);
    }
}

void privateByWave(Executor& executor, const LaneAccess& access, const Row& offsets) {
    const Extent extent = extentOf(offsets, access.lanes);
    if (extent.lowest == extent.highest) return privateAtOneOffset(executor, access, extent.lowest);
    privateByLane(executor, access, offsets);
}

void writeLoaded(Executor& executor, const Op& op, const LaneAccess& access) {
    const Transfer& transfer = op.transfer;
    Row* result = executor.rows(op.result);
    Row& first = *access.loaded;
    if (transfer.signExtend) {
        const u32 spare = 32 - 8 * transfer.bytes;
        fillRow(first, [&](std::size_t lane) { return static_cast<i32>(first[lane] << spare) >> spare; });
    }
    if (transfer.half != Transfer::Half::Whole) {
        const u32 shift = transfer.half == Transfer::Half::High ? 16 : 0;
        fillRow(first, [&](std::size_t lane) {
            return (first[lane] & 0xFFFF) << shift | ((*result)[lane] & ~(0xFFFFU << shift));
        });
    }
    for (unsigned word = 0; word < op.result.words; ++word)
        copyLanes(result[word], access.loaded[word], access.lanes);
}

void writeLoadedToLds(Executor& executor, const Op& op, const LaneAccess& access) {
    Row offsets;
    fillRow(offsets, [start = (executor.wave().m0() & 0xFFFF) + op.immediate](std::size_t lane) {
        return start + 4 * static_cast<u32>(lane);
    });
    accessShared(executor, {.transfer = {Kind::Store}, .lanes = access.lanes, .data = access.loaded},
                 offsets);
}

/// Calls the best compilation of a function.
template <auto Function, class... Arguments>
void callFastest(Arguments&&... arguments) {
    static const auto function = fastest<Function>();
    function(std::forward<Arguments>(arguments)...);
}

}  // namespace

void accessGlobal(Executor& executor, const LaneAccess& access, u64 base, const Row& offsets) {
    if (access.lanes != 0) callFastest<globalByWave>(executor, access, base, offsets);
}

void accessShared(Executor& executor, const LaneAccess& access, const Row& offsets) {
    if (access.lanes != 0) callFastest<sharedByWave>(executor, access, offsets);
}

void accessPrivate(Executor& executor, const LaneAccess& access, const Row& offsets) {
    if (access.lanes != 0) callFastest<privateByWave>(executor, access, offsets);
}

void accessPrivate(Executor& executor, const LaneAccess& access, u32 offset) {
    if (access.lanes != 0) callFastest<privateAtOneOffset>(executor, access, offset);
}

LaneAccess beginAccess(Executor& executor, const Op& op, LoadedRows& buffer) {
    LaneAccess access{.transfer = op.transfer, .lanes = executor.exec(), .loaded = buffer.data()};
    if (op.transfer.polls) executor.poll();
    if (op.transfer.kind == Kind::Load) return access;
    access.data = executor.rows(op.sources[1]);
    if (op.sources[1].words > op.transfer.words()) access.second = access.data + op.transfer.words();
    if (op.transfer.half == Transfer::Half::High) {
        fillRow(buffer.back(), [&](std::size_t lane) { return (*access.data)[lane] >> 16; });
        access.data = &buffer.back();
    }
    return access;
}

void finishAccess(Executor& executor, const Op& op, const LaneAccess& access) {
    if (op.result) {
        callFastest<writeLoaded>(executor, op, access);
    } else if (op.transfer.intoLds) {
        writeLoadedToLds(executor, op, access);
    }
}

void faultGlobal(Executor& executor, Kind kind, u64 address, unsigned bytes, std::optional<unsigned> lane) {
    // Further away, the nearest region is probably not the one that was meant.
    constexpr u64 kNear = 1 << 20;
    const auto region = executor.dispatch().memory().nearest(address);
    FaultKind fault = FaultKind::WildAddress;
    std::string problem =
        address < 4096 ? "goes through a null pointer" : "is outside all memory that the GPU can reach";
    if (region && address >= 4096) {
        const std::string name = fmt::format("{} ({} at {:#x})", printable(region->label),
                                             formatCount(region->size, "byte"), region->address);
        const u64 end = region->address + region->size;
        if (address < region->address) {
            if (region->address - address <= kNear)
                problem =
                    fmt::format("is {} before {}", formatCount(region->address - address, "byte"), name);
        } else if (address < end && kind != Kind::Load && !region->writable) {
            fault = FaultKind::ReadOnlyAddress;
            problem = "would change read-only memory: " + name;
        } else if (address < end) {
            problem = "runs over the end of " + name;
        } else if (address - end <= kNear) {
            problem = fmt::format("is {} past the end of {}",
                                  address == end ? "just" : formatCount(address - end, "byte"), name);
        }
    }
    executor.fault(fault, fmt::format("{} {:#x} {}.", describe(kind, bytes), address, problem), lane,
                   address);
}

}  // namespace lanescope::interpreter
